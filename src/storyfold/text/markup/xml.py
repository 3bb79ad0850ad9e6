"""Text that can stand in XML."""

import re

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def xml_safe(text: str) -> str:
    """The text with U+FFFD for each character that XML forbids."""
    return _NOT_XML.sub("\ufffd", text)
