"""Cuts a message where a second request, question or problem may start."""

import re
from collections.abc import Iterator

from graph.understanding import rules

_LONGEST_MESSAGE = 1500
_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?;])(?<!\b\d\.)\s+|(?<=[。！？；])\s*|\s*\n\s*")


def spans(text: str, verbs: frozenset[str]) -> list[tuple[int, int]]:
    """Spans that cover the text, each with one matter and the story told around it.

    `verbs` open a request too, beside the usual ones.
    """
    if len(text) > _LONGEST_MESSAGE:
        return [(0, len(text))]
    found: list[tuple[int, int]] = []
    has_asked = has_a_fault = False
    is_a_list = rules.holds("announces_several", text)
    for start, end in _clauses(text, verbs):
        clause = text[start:end]
        asks = is_a_list or _opens_a_request(clause, verbs) or bool(re.search("[?？]", clause))
        is_a_fault = rules.holds("tells_of_a_fault", clause)
        sentence = re.split(r"[.!?。！？\n]\s*", text[:start])[-1] + clause
        is_another = (has_asked and (asks or is_a_fault)) or (has_a_fault and asks)
        may_start = is_another or rules.holds("turns", clause)
        if not found or (may_start and not rules.holds("depends_on_the_last", sentence)):
            found.append((start, end))
            has_asked, has_a_fault = asks, is_a_fault
        else:
            found[-1] = (found[-1][0], end)
            has_asked, has_a_fault = has_asked or asks, has_a_fault or is_a_fault
    return found


def without_connective(piece: str) -> str:
    piece = piece.strip().rstrip(",，")
    found = (rule.match(piece) for rule in rules.compiled("connective"))
    return piece[max((each.end() for each in found if each), default=0) :]


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    return _between(_sentence_gaps(text), text)


def _sentence_gaps(text: str) -> list[tuple[int, int]]:
    return [
        gap.span()
        for gap in _BETWEEN_SENTENCES.finditer(text)
        if not rules.holds("ends_in_an_abbreviation", text[: gap.start()][-8:])
    ]


def _clauses(text: str, verbs: frozenset[str]) -> Iterator[tuple[int, int]]:
    gaps = _sentence_gaps(text)
    for joint in (each for rule in rules.compiled("joins_clauses") for each in rule.finditer(text)):
        following = re.split(r"[,.;!?\n]", text[joint.end() :][:60])[0]
        if (
            _opens_a_request(following, verbs)
            or (
                joint[0].startswith(", and")
                and rules.holds("announces_several", text[: joint.start()])
            )
            or rules.holds("turns", following)
            or rules.holds("tells_of_a_fault", following)
        ):
            gaps.append(joint.span())
    return _between(gaps, text)


def _between(gaps: list[tuple[int, int]], text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for gap_start, gap_end in sorted(gaps):
        if gap_start > start:
            yield start, gap_start
        start = max(start, gap_end)
    if text[start:] or not start:
        yield start, len(text)


def _opens_a_request(clause: str, verbs: frozenset[str]) -> bool:
    rest = rules.without("lead_in", clause.rpartition(": ")[2])  # after "Two things:" too
    return rules.holds("opens_a_request", rest) or rest.partition(" ")[0] in verbs
