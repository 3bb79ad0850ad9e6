"""From HTML to plain text, and from text to XML."""
