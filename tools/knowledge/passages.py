"""What is sent for an excerpt that was found: whole lists, tables and code, with their links."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise, starmap
from operator import add

from baton.model import Value
from baton.text import fenced
from tools.knowledge.articles import Block, Span
from tools.knowledge.excerpts import Excerpt
from tools.knowledge.markup.sentences import leads_in

# In characters, with the links' addresses.
WHOLE_SECTION = 1200
LONGEST = 2600  # so that staff can still edit it in one of Slack's forms
CUT = Block("paragraph", (Span("…"),), "")


class Passage(Value):
    article_id: str
    title: str
    url: str | None
    text: str  # code is fenced, a table's cells are between bars, and a link is "label (address)"
    labels: tuple[tuple[str, str], ...] = ()  # of those links, each with its address
    similarity: float

    @classmethod
    def of(cls, excerpts: Sequence[Excerpt], similarity: float) -> "Passage":
        """The first is the best. Each of the others is added while there is room."""
        best, blocks = excerpts[0], list[Block]()
        for excerpt in excerpts:
            more = [block for block in _around(excerpt) if not any(block is b for b in blocks)]
            if more and (not blocks or _length([*blocks, *more]) <= WHOLE_SECTION):
                blocks += more
        spans = (span for block in blocks for span in block.spans if span.is_labelled)
        return cls(
            article_id=best.article.id,
            title=best.article.title,
            url=best.url,
            text=as_text(blocks),
            labels=tuple(dict.fromkeys((span.text, span.link) for span in spans)),
            similarity=similarity,
        )


def as_text(blocks: Sequence[Block]) -> str:
    gaps = ["", *starmap(_gap, pairwise(blocks))]
    texts = (fenced(block.shown) if block.kind == "code" else block.shown for block in blocks)
    return "".join(map(add, gaps, texts))


def _gap(before: Block, block: Block) -> str:
    if block.kind == "row":
        return "\n"
    is_by_a_table = block.kind == "header" or before.kind == "row"
    is_close = block.is_attached or block.kind in ("step", "item")
    return "\n" if is_close and not is_by_a_table else "\n\n"


def _around(excerpt: Excerpt) -> list[Block]:
    blocks, start, end = excerpt.section.blocks, excerpt.blocks.start, excerpt.blocks.stop
    if _length(blocks) <= WHOLE_SECTION:
        return list(blocks)
    while blocks[start].is_attached:
        start -= 1
    while end < len(blocks) and blocks[end].is_attached:
        end += 1
    whole, found = blocks[start:end], excerpt.blocks.start - start
    if _length(whole) <= LONGEST:
        return list(whole)
    opening = _what_fits(whole)
    # Steps are no use without the first of them. Another list, or a table, is cut to what matched.
    if len(opening) > found + len(excerpt.blocks) or any(each.kind == "step" for each in opening):
        return opening
    headers = [each for each in whole[:found] if each.kind == "header"]
    rest = _what_fits([*(headers[-1:] if whole[found].kind == "row" else ()), *whole[found:]])
    return [CUT, *rest] if found else rest


def _what_fits(blocks: Sequence[Block]) -> list[Block]:
    kept: list[Block] = []
    room = LONGEST - _length([CUT, CUT])
    for block in blocks:
        if (needed := _length([block])) > room:
            break
        kept.append(block)
        room -= needed
    else:
        return kept
    while kept and (leads_in(kept[-1].words) or kept[-1].kind == "header"):
        kept.pop()
    if not kept:  # one piece of code, or one row, is longer than a message
        lines = as_text(blocks[:3])[: LONGEST - 10]
        lines = lines[: max(lines.rfind("\n"), LONGEST // 2)]
        is_open = len(re.findall("(?m)^```+$", lines)) % 2
        kept = [Block("paragraph", (Span(lines + "\n```" * is_open),), "")]
    return [*kept, CUT]


def _length(blocks: Iterable[Block]) -> int:
    return sum(len(block.shown) + (10 if block.kind == "code" else 2) for block in blocks)
