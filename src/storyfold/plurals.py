"""A number with its noun, for messages in English."""


def counted(count: int, one: str, many: str = "") -> str:
    """Such as "1 row" or "2,500 rows". `many` is for a plural that is more than an added s."""
    return f"1 {one}" if count == 1 else f"{count:,} {many or one + 's'}"
