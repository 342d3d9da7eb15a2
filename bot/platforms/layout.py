"""Finds the code, tables and labelled links in an answer's text, for a platform to draw."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_CODE_OR_TABLE = re.compile(
    r"(?P<fence>```+)\n(?P<code>.*?)\n(?P=fence)$"
    r"|(?P<header>\| [^\n]*\|)\n\|(?: *:?-+:? *\|)+(?P<rows>(?:\n\|[^\n]*\|$)*)",
    re.DOTALL | re.MULTILINE,
)


Labels = Sequence[tuple[str, str]]  # each link's label, and its address


class Code(NamedTuple):
    text: str


class Table(NamedTuple):
    rows: list[list[str]]  # the header first


class Run(NamedTuple):
    text: str
    url: str = ""
    is_code: bool = False


def pieces(text: str) -> Iterator[str | Code | Table]:
    at = 0
    for found in _CODE_OR_TABLE.finditer(text):
        yield from _prose(text[at : found.start()])
        if found["fence"]:
            yield Code(found["code"])
        else:
            yield Table(list(map(_cells, f"{found['header']}{found['rows']}".splitlines())))
        at = found.end()
    yield from _prose(text[at:])


def runs_of(prose: str, labels: Labels) -> Iterator[Run]:
    links = {f"{label} ({url})": Run(label, url) for label, url in labels}
    spelt_out = map(re.escape, sorted(links, key=len, reverse=True))
    parts = re.split(f"({'|'.join([*spelt_out, '`[^`]+`'])})", prose)
    for position, part in enumerate(parts):
        if position % 2:
            yield links.get(part) or Run(part[1:-1], is_code=True)
        elif part:
            yield Run(part)


def _prose(text: str) -> list[str]:
    return [text.strip("\n").rstrip()] if text.strip() else []


def _cells(row: str) -> list[str]:
    return [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", row)[1:-1]]
