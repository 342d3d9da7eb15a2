"""Cuts a message where a second request or question may start."""

import re
from functools import cache

from graph.understanding.text import fold, pattern

_LONGEST_MESSAGE = 1500
_LEAD = r"""
    (?:(?:and|also|plus|then|oh|ok|so|btw|by the way|one more thing|another thing|secondly|second
    |first|separately|hi|hello|hey|please|pls|plz|kindly|just|thanks|\d[.)]|[-•*])[\s,:!]+)*
"""
_ASKING = r"""
    (?:(?:where|what|when|how|which)(?:'?s)?\b|(?:can|could|would|will|do|does|did|is|are|has|have)
    [ ](?:you|u|i|we|my|the|there|it|order|#?\d+)\b|(?:cancel|refund|return|track|check|change
    |update|tell me|let me know|send (?:it|order|#?\d+)|any (?:news|updates?)|status)\b
    |i(?:'?d| would)?(?: also)? (?:want|need|like|wanna)\b)
"""
_ASKING_ZH = r"""
    [帮幫]我|[请請]|麻[烦煩]|我[想要]|取消|退[款货貨钱錢]|[查改]|[吗嗎呢]|哪|怎[么麼]|什[么麼]|多[久少]
"""
_ALSO_ZH = "(?:另外|[还還]有|[顺順]便|然[后後]|同[时時]|以及|[并並]且|再[帮幫])"
_ASKS = pattern(rf"[?？]|{_ASKING_ZH}")
_CONNECTIVE = pattern(
    rf"(?:(?:and|also|plus|then|oh|btw|by the way)\b[\s,:]*|{_ALSO_ZH}(?<![帮幫])[，,]?)*"
)
# A correction, a condition or a choice is about the request before it.
_DEPENDS = pattern(r"""
    ^\W*(?:(?:sorry|actually|no|wait|oops|i mean|if|or|otherwise|unless|because|why)\b|不[对對是]
    |如果|要是|或者|不然|否[则則])|\b(?:instead|if (?:not|so))\b
""")
_POINTS_BACK = pattern(r"""
    \b(?:it|that|this|them|they|those|one|so|possible|help|next|options?|do i (?:need|have) to
    |(?:should|can|do) i do)\b|^\W*\w+(?: \w+)?\W*$|[它这那]|可以吗|行吗|怎么办
""")


@cache
def _patterns(verbs: frozenset[str]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Where a clause may end, and how one that asks begins."""
    asking = "|".join([_ASKING, *(rf"{re.escape(verb)}\b" for verb in sorted(verbs))])
    boundary = pattern(rf"""
        (?<=[.!?;])(?<!\bno\.)(?<!\b\d\.)\s+|(?<=[。！？；])\s*|\s*\n\s*
        |(?:,? (?:and|&|plus)|,|(?= also\b)) (?={_LEAD}(?:{asking}))
        |[，,]\s*(?={_ALSO_ZH}|[^，,。]{{0,6}}\d{{4}})|(?=另外|[顺順]便)
    """)
    return boundary, pattern(f"{_LEAD}(?:{asking})")


def asking_spans(text: str, verbs: frozenset[str] = frozenset()) -> list[tuple[int, int]]:
    """Spans that cover the text, each with one clause that asks and the story told around it.

    `verbs` open a request too, beside the usual ones.
    """
    boundary, opens_asking = _patterns(verbs)
    if len(text) > _LONGEST_MESSAGE:
        return [(0, len(text))]
    gaps = [found.span() for found in boundary.finditer(text)]
    starts, ends = [0, *(end for _, end in gaps)], [*(start for start, _ in gaps), len(text)]
    spans: list[tuple[int, int]] = []
    has_asked = False
    for start, end in zip(starts, ends, strict=True):
        clause = text[start:end].replace("’", "'")
        asks = bool(opens_asking.match(clause) or _ASKS.search(clause))
        turns = re.match(rf"(?:and )?also\b|{_ALSO_ZH}", clause, re.IGNORECASE)
        sentence = re.split(r"[.!?。！？\n]\s*", text[:start])[-1] + clause
        if not spans or (has_asked and (asks or turns) and not _DEPENDS.search(sentence)):
            spans.append((start, end))
            has_asked = asks
        else:
            spans[-1] = (spans[-1][0], end)
            has_asked = has_asked or asks
    return spans


def without_connective(piece: str) -> str:
    piece = piece.strip().rstrip(",，")
    found = _CONNECTIVE.match(piece)
    return piece[found.end() :] if found else piece


def points_back(question: str) -> bool:
    """Whether it needs what came before, as "how long will that take?" does."""
    return bool(_POINTS_BACK.search(fold(question)))
