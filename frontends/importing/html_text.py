"""HTML as plain text."""

from html.parser import HTMLParser

_INLINE_TAGS = {"a", "b", "i", "u", "s", "em", "strong", "span", "sup", "sub", "code", "mark", "font", "small"}


class HtmlText(HTMLParser):
    """The text of some HTML, with a space where a block or a line ended."""

    def __init__(self) -> None:
        super().__init__(convert_charrefs=True)
        self.pieces: list[str] = []

    def handle_data(self, data: str) -> None:
        self.pieces.append(data)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag not in _INLINE_TAGS:
            self.pieces.append(" ")
        elif tag == "span":  # Foundry finds no mark that is split between elements
            self.pieces.append("\u200b")
