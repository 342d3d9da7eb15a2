"""Makes the sections of a page fit to be sent one at a time."""

import re
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from tools.knowledge.articles import Block, Span
from tools.knowledge.markup.sentences import leads_in
from tools.knowledge.visibility import has_mark

_LOOKS_LIKE = re.compile(
    r"\b(?:like (?:this|so)|(?:get|see) this|screenshot|shown below|pictured)\b"
)
_STEP_HEADING = re.compile(r"(?:step )?(\d{1,2})[.:)] +(.+)", re.IGNORECASE)
SHORT_GUIDE = 2000  # characters


@dataclass
class OpenSection:
    heading: str = ""
    rank: int = 0
    anchor: str = ""
    blocks: list[Block] = field(default_factory=list)


def without_staff_sections(sections: list[OpenSection]) -> list[OpenSection]:
    """Leaves out what is under a heading such as "Internal notes", up to the next of its rank."""
    kept, skipping = [], 0
    for section in sections:
        if not (skipping and section.rank > skipping):
            skipping = section.rank if has_mark(section.heading) else 0
        if not skipping:
            kept.append(section)
    return kept


def with_steps_joined(sections: list[OpenSection]) -> list[OpenSection]:
    """A short guide with a heading for each step is one list. A long one's keep their names."""
    kept: list[OpenSection] = []
    for is_a_step, run in groupby(sections, lambda each: bool(_STEP_HEADING.match(each.heading))):
        steps = list(run)
        length = sum(len(block.shown) for step in steps for block in step.blocks)
        is_a_guide = is_a_step and len(steps) > 1 and kept and length <= SHORT_GUIDE
        for step in steps:
            if is_a_step:
                name = _STEP_HEADING.sub(r"\1. \2", step.heading)
                attached = (block._replace(is_attached=True) for block in step.blocks)
                goes_on = bool(is_a_guide and kept[-1].blocks)
                step.blocks = [Block("step", (Span(name),), name, goes_on), *attached]
            if is_a_guide:
                kept[-1].blocks += step.blocks
            else:
                kept.append(step)
    return kept


def finish_lead_ins(sections: list[OpenSection]) -> None:
    """A closing "It supports:" leads to the headings under it, or to a picture that is not sent."""
    for position, (section, after) in enumerate(pairwise([*sections, OpenSection()])):
        if not (section.blocks and leads_in(section.blocks[-1].words)):
            continue
        if after.rank > section.rank:
            for later in sections[position + 1 :]:
                if later.rank < after.rank:
                    break
                if later.rank == after.rank:
                    named = (Span(f"• {later.heading.rstrip(':：')}"),)
                    section.blocks.append(Block("item", named, "", is_attached=True))
        else:
            end_lead_in(section.blocks)


def end_lead_in(blocks: list[Block], *, before_a_picture: bool = False) -> None:
    if not blocks or (last := blocks[-1]).kind in ("code", "row") or not leads_in(last.words):
        return
    *spans, end = last.spans
    is_only_of_it = last.kind == "paragraph" and not re.search(r"[.!?] ", last.words)
    if before_a_picture and is_only_of_it and _LOOKS_LIKE.search(last.words):
        blocks.pop()
    else:
        ended = (*spans, end._replace(text=f"{end.text[:-1]}."))
        blocks[-1] = last._replace(spans=ended, words=f"{last.words[:-1]}.")
