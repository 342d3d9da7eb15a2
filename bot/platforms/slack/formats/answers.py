"""Draws an answer's code, tables and links in Block Kit."""

import re
from collections.abc import Iterator
from functools import partial

from bot.platforms.layout import Code, Labels, Table, pieces, runs_of
from bot.platforms.slack.api import Json
from bot.platforms.slack.formats.elements import SECTION, fitting, section
from bot.platforms.slack.formats.markup import escape, link, to_mrkdwn
from handover.model.messages import Content


def answer_blocks(content: Content) -> Iterator[Json]:
    for piece in pieces(content.text):
        match piece:
            case Code(text):
                yield from map(section, fitting(text, _code, SECTION))
            case Table(rows):
                yield {"type": "markdown", "text": _table(rows, content.labels)}
            case str():
                yield from map(section, fitting(piece, partial(_prose, content.labels), SECTION))


def _code(text: str) -> str:
    unfenced = text.replace("```", "`\u200b``")  # Slack has no longer fence
    return f"```\n{escape(unfenced)}\n```"


def _prose(labels: Labels, text: str) -> str:
    return "".join(
        link(run.url, run.text)
        if run.url
        else f"`{escape(run.text)}`"
        if run.is_code
        else to_mrkdwn(run.text)
        for run in runs_of(text, labels)
    )


def _table(rows: list[list[str]], labels: Labels) -> str:
    lines = [[_cell(text, labels) for text in row] for row in rows]
    lines.insert(1, ["---"] * len(rows[0]))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _cell(text: str, labels: Labels) -> str:
    drawn = []
    for run in runs_of(text, labels):
        if run.is_code and not re.search("[<|]", run.text):
            drawn.append(f"`{run.text}`")
        else:
            words = re.sub(r"[\\`*_\[\]~|]", r"\\\g<0>", escape(run.text))
            drawn.append(f"[{words}]({run.url})" if run.url else words)
    return "".join(drawn)
