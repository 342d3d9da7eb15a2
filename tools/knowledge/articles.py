"""An article as plain text, whatever format it was saved in."""

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.token import Token

_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_HTML_TAG = re.compile(r"<!--.*?-->|<[^<>]*>", re.DOTALL)


@dataclass(frozen=True)
class Section:
    heading: str
    paragraphs: tuple[str, ...]


@dataclass(frozen=True)
class Article:
    id: str
    title: str
    url: str | None
    sections: tuple[Section, ...]


def plain_sections(text: str) -> list[Section]:
    """Plain text has no headings. A line break inside a sentence is only wrapping."""
    unwrapped = re.sub(r"(?<=[^\s.!?:])[ \t]?\n[ \t]*(?=[a-z])", " ", text)
    lines = (" ".join(line.split()) for line in unwrapped.replace("\0", "").splitlines())
    return [Section("", tuple(line for line in lines if line))]


def markdown_sections(source: str) -> list[Section]:
    """The text under each heading. List items and table rows become paragraphs."""
    sections: list[tuple[str, list[str]]] = [("", [])]
    bullet = ""
    columns: list[str] = []
    cells: list[str] = []
    tokens = _MARKDOWN.parse(source)
    for position, token in enumerate(tokens):
        paragraphs = sections[-1][1]
        match token.type:
            case "heading_open":
                sections.append((_inline_text(tokens[position + 1]), []))
            case "list_item_open":
                bullet = f"{token.info}. " if token.info else "• "
            case "paragraph_open":
                if text := _inline_text(tokens[position + 1]):
                    paragraphs.append(bullet + text)
                bullet = ""
            case "table_open":
                columns = []
            case "th_open":
                columns.append(_inline_text(tokens[position + 1]))
            case "td_open":
                cells.append(_inline_text(tokens[position + 1]))
            case "tr_close" if cells:
                named = zip(columns, cells, strict=False)
                row = "; ".join(f"{name}: {cell}" if name else cell for name, cell in named if cell)
                paragraphs.append(f"• {row}")
                cells = []
            case "fence" | "code_block":
                paragraphs.extend(plain_sections(token.content)[0].paragraphs)
            case "html_block":
                paragraphs.extend(plain_sections(_HTML_TAG.sub(" ", token.content))[0].paragraphs)
    return [Section(heading, tuple(body)) for heading, body in sections if heading or body]


def _inline_text(inline: Token) -> str:
    pieces = []
    for child in inline.children or ():
        if child.type in ("text", "code_inline"):
            pieces.append(child.content)
        elif child.type in ("softbreak", "hardbreak") or child.content.startswith("<br"):
            pieces.append(" ")
    return " ".join("".join(pieces).split())
