"""The text of a paragraph, a heading or a cell, with its links and its code."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from bs4.element import NavigableString, PageElement, Tag

from tools.knowledge.articles import Span
from tools.knowledge.markup.sentences import UNKNOWN, short_paragraphs, without_unknowns
from tools.knowledge.markup.withdrawn import without_struck

WORDLESS = {"title", "script", "style", "noscript", "template", "select", "input"}
WORDLESS |= {"svg", "iframe", "video", "audio"}
BREAKS = {"p", "div", "section", "article", "main", "blockquote", "details", "dl", "dd", "li"}
BREAKS |= {"figure", "figcaption", "caption", "header", "footer", "aside", "hr", "tr", "td", "th"}
_RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
# While a line is tidied and cut, each link or piece of code is one character from here on.
_FIRST_STAND_IN = 0xF0000
_STAND_IN = re.compile(f"([{chr(_FIRST_STAND_IN)}-\U0010ffff])")


class Line:
    """The text of one paragraph, heading or cell, as it is gathered."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._spans: list[Span] = []

    def add(self, node: PageElement) -> None:
        if type(node) is NavigableString:
            self._pieces.append(_STAND_IN.sub("", node))
        elif not isinstance(node, Tag) or node.name in WORDLESS:
            return
        elif node.name == "img":
            self._pieces.append(_icon_name(node))
        elif node.name == "sup":  # or a price with a footnote's 1 would be ten times as much
            self._pieces.append(Line.of(node.children)._text().translate(_RAISED))
        elif node.name in ("code", "kbd", "samp", "tt"):
            self._keep(node.get_text(), is_code=True)
        elif node.name == "a" and node.get("href"):
            label = words_of(Line.of(node.children).spans())
            if re.search(r"\w", label):  # and is no "¶" beside a heading
                target = str(node["href"]).strip()
                is_known = UNKNOWN not in unquote(target)
                self._keep(node.get_text() or label, target if is_known else "", label=label)
        else:
            gap = " " * (node.name == "br" or node.name in BREAKS)
            self._pieces.append(gap)
            for child in node.children:
                self.add(child)
            self._pieces.append(gap)

    @classmethod
    def of(cls, nodes: Iterable[PageElement]) -> "Line":
        line = cls()
        for node in nodes:
            line.add(node)
        return line

    def spans(self) -> tuple[Span, ...]:
        return self._restored(self._text())

    def paragraphs(self) -> list[tuple[Span, ...]]:
        return [self._restored(piece) for piece in short_paragraphs(self._text()) if piece]

    def _keep(self, text: str, link: str = "", *, label: str = "", is_code: bool = False) -> None:
        if label := label or " ".join(text.split()):
            before, after = (" " * edge.isspace() for edge in (text[0], text[-1]))
            self._pieces.append(f"{before}{chr(_FIRST_STAND_IN + len(self._spans))}{after}")
            self._spans.append(Span(label, link, is_code))

    def _text(self) -> str:
        return without_unknowns(" ".join(without_struck("".join(self._pieces)).split()))

    def _restored(self, text: str) -> tuple[Span, ...]:
        return tuple(
            self._spans[ord(piece) - _FIRST_STAND_IN] if position % 2 else Span(piece)
            for position, piece in enumerate(_STAND_IN.split(text))
            if piece
        )


def words_of(spans: Iterable[Span]) -> str:
    return "".join(span.text for span in spans)


def _icon_name(image: Tag) -> str:
    """A picture's words stand for it only where they are a name, such as "Settings" or "Yes"."""
    words = str(image.get("alt", "")).split()
    return " ".join(words) if len(words) <= 2 and not re.search(r"\.\w", "".join(words)) else ""
