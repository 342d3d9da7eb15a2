"""Draws an answer's code, tables and links on an Adaptive Card."""

from collections.abc import Iterator

from bot.platforms.layout import Code, Labels, Table, pieces, runs_of
from bot.platforms.teams.activity import Json
from bot.platforms.teams.formats.elements import BOLD, lines, link, rich, runs
from handover.model.messages import Content

MONOSPACE: Json = {"fontType": "Monospace"}
MOST_CELLS = 100  # each takes so much JSON that more could pass Teams's limit


def answer_elements(content: Content) -> Iterator[Json]:
    for piece in pieces(content.text):
        match piece:
            case Code(text):
                yield _code(text)
            case Table(rows) if sum(map(len, rows)) <= MOST_CELLS:
                yield _table(rows, content.labels)
            case Table(rows):
                yield from _prose("\n".join(map(" | ".join, rows)), content.labels)
            case str():
                yield from _prose(piece, content.labels)


def _code(text: str) -> Json:
    """Teams's mobile apps have no CodeBlock, and draw its fallback."""
    items = lines(_keeping_indents(text), **MONOSPACE)
    fallback = {"type": "Container", "style": "emphasis", "items": items}
    return {"type": "CodeBlock", "codeSnippet": text, "language": "PlainText", "fallback": fallback}


def _table(rows: list[list[str]], labels: Labels) -> Json:
    def row(cells: list[str], **style: object) -> Json:
        drawn = ({"type": "TableCell", "items": [*_prose(cell, labels, **style)]} for cell in cells)
        return {"type": "TableRow", "cells": list(drawn)}

    return {
        "type": "Table",
        "columns": [{"width": 1} for _ in rows[0]],
        "rows": [row(rows[0], **BOLD), *map(row, rows[1:])],
    }


def _prose(text: str, labels: Labels, **style: object) -> Iterator[Json]:
    spacing = "Default"
    for line in _keeping_indents(text).splitlines():
        inlines: list[Json] = []
        for run in runs_of(line, labels):
            own = style | MONOSPACE if run.is_code else style
            inlines += link(run.url, run.text, **own) if run.url else runs(run.text, **own)
        if line.strip():
            yield rich(inlines, spacing)
        spacing = "None" if line.strip() else "Default"


def _keeping_indents(text: str) -> str:
    """Ordinary spaces at the start of a line are not drawn."""
    return "\n".join(line.lstrip(" ").rjust(len(line), "\xa0") for line in text.splitlines())
