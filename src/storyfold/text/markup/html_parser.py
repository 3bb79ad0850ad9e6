"""Running the HTML parser, in time that is linear in the text."""

import re
from collections.abc import Mapping

# The parser searches the open elements at each stray end tag, which is quadratic in their number.
# So past this depth, far beyond any real page's, a new parser takes over.
_DEEPEST = 400
_PIECE = re.compile(r".{1,4096}[^<]*+", re.S)


class HtmlListener:
    """Is told of a document's elements and text, in order. Every element that opens also closes."""

    def opened(self, name: str, attributes: Mapping[str, str]) -> None:
        pass

    def closed(self, name: str) -> None:
        pass

    def text(self, text: str) -> None:
        pass


class _ParserTarget:
    """What lxml calls. No tree is built, so there is no depth at which text would be dropped."""

    def __init__(self, listener: HtmlListener) -> None:
        self._listener = listener
        self.depth = 0
        self.data = listener.text

    def start(self, name: str, attributes: Mapping[str, str]) -> None:
        self.depth += 1
        self._listener.opened(name, attributes)

    def end(self, name: str) -> None:
        self.depth -= 1
        self._listener.closed(name)

    def close(self) -> None:
        self.depth = 0


def parse_html(markup: str, listener: HtmlListener) -> None:
    """Tell the listener of the markup, with names in lower case and entities decoded."""
    from lxml import etree

    target = _ParserTarget(listener)
    parser = etree.HTMLParser(target=target, encoding="utf-8", huge_tree=True, no_network=True)
    is_open = False
    for piece in _PIECE.finditer(markup):
        parser.feed(piece[0].encode(errors="replace"))
        is_open = target.depth <= _DEEPEST
        if not is_open:
            parser.close()
    if is_open:
        parser.close()
