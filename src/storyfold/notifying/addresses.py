"""Which addresses can be used, and how one is named without its secrets."""


def checked_address(address: str) -> str:
    return address.strip()


def shown_address(address: str) -> str:
    return "***"
