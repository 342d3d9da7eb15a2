"""Postal addresses, inside a request or as the whole reply."""

import re

from graph.understanding.text import pattern, tidy
from graph.understanding.zh.addresses import find_chinese_addresses
from tools.chinese import HAN

_LONGEST_ADDRESS = 250
_MOST_CANDIDATES = 60

_STREET_TYPE = """
    (?:street|st|avenue|ave|road|rd|lane|ln|drive|dr|boulevard|blvd|way|court|ct|place|pl|terrace
    |close|crescent|square|sq|highway|hwy|parkway|pkwy|circle|trail|row|loop|gardens|mews|grove
    |plaza|broadway|nagar|marg|colony|layout|apartments)
"""
# Words that show a sentence where a street's name should be: "1001 is on its way".
_PROSE = """
    (?:to|is|was|on|in|at|for|from|my|your|its|it|this|that|a|any|no|not|and|or|but|has|have|i|me
    |please|days?|weeks?|months?|hours?|dollars?|bucks|orders?|refund|cancel|so|you)
"""
_UNIT = r"(?:flat|apt|apartment|unit|suite|plot|house|h\.? ?no|sector|block|floor)\.?(?: no\.?)?"
_STREET = rf"""
    (?<![^\W{HAN}])(?<![#$.-])(?:{_UNIT} ?#?[\w/-]{{1,8}},? )?
    \d{{1,5}}[a-z]?(?:[/-]\d{{1,4}})?,?[ ]
    (?:(?:(?!{_PROSE}\b)(?:[^\W\d][\w.'-]{{0,24}}|\d{{1,3}}(?:st|nd|rd|th)) ){{1,4}}{_STREET_TYPE}
    |broadway|rue|avenue|boulevard)\b
    |\bp\.? ?o\.? box \d+|\b{_UNIT} ?#?\d[\w/-]{{0,6}},
    |\b[^\W\d]{{2,24}}(?:stra(?:ss|ß)e|str\.|weg|gasse|platz|straat|laan|gracht|gatan|vej) \d
"""
_STREET_START = pattern(_STREET)
_POSTCODE = pattern(r"\b(?:\d{4,6}|[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d)\b")
_INTRODUCTION = pattern(r"""
    \b(?:to|address(?: is| should be)?|should be|moved to|live at|now at|use)(?: ?:\s?|\s)
""")
_LEAD_IN = pattern(r"""
    (?:(?:ok(?:ay)?|sure|yes|yeah|sorry|oh|hi|thanks|actually|please|it'?s|it is|that'?s|use|to|at
    |here(?: it is|'s| is| you go)|(?:it )?should be|make it|i(?:'m| am| live)(?: now)? at
    |(?:(?:the|my|our) )?(?:(?:new|correct|right) )?(?:(?:shipping|delivery) )?(?:address|one)
    (?: is)?|(?:can you |could you )?(?:send|ship|deliver|change) (?:it )?to)\b[\s,:.!-]+)*
""")
_END = pattern(rf"""
    [?!;。{HAN}]|\b(?:instead|please|pls|plz|thanks|thank you|thx|asap|because|since
    |rather than|not|but|(?:for|on) (?:my |the )?(?:order|#?\d{{3}})|order\b
    |if (?:you|possible|it)|as (?:i|we)
    |and (?:also|then|cancel|refund|i|can|tell|let|call|send)|to (?=\d)|is (?:my|the|wrong|where)
    |(?-i:I(?= [a-z]|')|i|[Ii]t)|we|also|where|what|when|is (?:that|this)|can you|could you
    |my (?:phone|number|email)|phone|tel)\b
    |(?:(?<=\d)|(?<=[a-z]{{5}}))\.(?=\s)(?!\s(?:apt|apartment|flat|unit|suite|floor)\b)
""")
_OLD_ADDRESS = pattern(r"""
    \b(?:from|not|instead of|rather than|old address(?: is| was)?|(?:went|going) to
    |no longer (?:live )?at|(?:put|typed|entered|says|shows)):? $
""")
_NOT_A_PLACE = pattern(r"""
    @|https?:|[$€£?]|\b(?:orders?|refund|cancel|ticket|where|what|when|why|my|is|was|are|days?
    |dollars|want|need|know|wait|minutes?|you|me|have|items?|ago|sorry|maybe|mean|meant)\b
    |^(?:of|for|on|from|in)\b
""")


def read_address(text: str) -> str | None:
    """The address in a reply to "what is the new address?", on one line."""
    text = tidy(text)
    if find_chinese_addresses(text):
        return find_addresses(text)[0]
    lead_in = _LEAD_IN.match(text)
    start = lead_in.end() if lead_in else 0
    whole = text[start : _end_of_address(text, start)]
    if _looks_postal(whole):
        return _one_line(whole)
    return find_addresses(text)[0]


def find_addresses(text: str) -> tuple[str | None, list[tuple[int, int]]]:
    """The new address in a tidied message, and the span of every address, old ones included."""
    if chinese := find_chinese_addresses(text):
        current = [_one_line(text[start:end]) for start, end, is_old in chinese if not is_old]
        return (current[-1] if current else None), [(start, end) for start, end, _ in chinese]
    introduced = {found.end() for found in _INTRODUCTION.finditer(text)}
    streets = {found.start() for found in _STREET_START.finditer(text)}
    spans: list[tuple[int, int]] = []
    for start in sorted(introduced | streets)[:_MOST_CANDIDATES]:
        if spans and start < spans[-1][1]:
            continue
        end = _end_of_address(text, start)
        candidate = text[start:end]
        # "to change the address to…" is introduced too, but the address starts later.
        if start in streets or (_looks_postal(candidate) and not _INTRODUCTION.search(candidate)):
            spans.append((start, end))
    new = [span for span in spans if not _OLD_ADDRESS.search(text[: span[0]][-30:])]
    return (_one_line(text[slice(*new[-1])]) or None if new else None), spans


def _end_of_address(text: str, start: int) -> int:
    limit = min(len(text), start + _LONGEST_ADDRESS + 1)
    found = _END.search(text, start, limit)
    return found.start() if found else limit


def _looks_postal(text: str) -> bool:
    if len(text) > _LONGEST_ADDRESS or _NOT_A_PLACE.search(text) or _INTRODUCTION.search(text):
        return False
    if _STREET_START.search(text):
        return True
    words = re.findall(r"[^\W\d]{2,}", text)
    numbers = re.findall(r"\d+", text)
    parts = len(re.split(r"[,\n]", text.strip(", \n")))
    if _POSTCODE.search(text):
        has_house = len(numbers) >= 2 and (parts >= 2 or len(numbers[0]) < len(numbers[-1]))
        return len(words) >= 2 and (has_house or parts >= 3)
    return len(words) >= 3 and bool(numbers) and parts >= 3


def _one_line(address: str) -> str:
    return ", ".join(line.strip(" ,") for line in address.splitlines()).strip(" ,.-:\"'(")
