"""Reads a table's cells into rows."""

import re

from bs4.element import Tag

from tools.knowledge.articles import Span
from tools.knowledge.markup.lines import Line

_IN_A_LAYOUT_TABLE = ("table", "pre", "h1", "h2", "h3", "h4")


def rows_of(table: Tag) -> list[list[tuple[Span, ...]]]:
    """Empty if the table only lays the page out. A merged cell is repeated in each place."""
    if table.find(_IN_A_LAYOUT_TABLE):
        return []
    grid: dict[tuple[int, int], tuple[Span, ...]] = {}
    lines = table.find_all("tr")
    for row, line in enumerate(lines):
        column = 0
        for cell in line.find_all(("td", "th")):
            while (row, column) in grid:
                column += 1
            spans = Line.of(cell.children).spans()
            for down in range(_span(cell, "rowspan")):
                for across in range(_span(cell, "colspan")):
                    grid[row + down, column + across] = spans
    width = max((column + 1 for _, column in grid), default=0)
    rows = [[grid.get((row, column), ()) for column in range(width)] for row in range(len(lines))]
    rows = rows[:1] + [cells for cells in rows[1:] if any(cells)]
    return rows if width > 1 and len(rows) > 1 else []


def _span(cell: Tag, name: str) -> int:
    count = str(cell.get(name, ""))
    return int(count) if re.fullmatch(r"[1-9]\d?", count) else 1


def as_row(cells: list[tuple[Span, ...]]) -> tuple[Span, ...]:
    spans = [Span("|")]
    for cell in cells:
        escaped = (span._replace(text=span.text.replace("|", "\\|")) for span in cell)
        spans += [Span(" "), *escaped, Span(" |")]
    return tuple(spans)
