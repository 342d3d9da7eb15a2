"""Evens out typing, so that the patterns in this package need only one spelling."""

import re
import unicodedata
from functools import lru_cache

from tools.language.chinese import simplified

_TYPOGRAPHY = str.maketrans("‘’`“”−–‑", "'''\"\"---", "\u200b\ufe0f\ufeff")
_SLACK_LINK = re.compile(r"<(?:tel:|mailto:)?([^<>|\s]{1,2000})\|([^<>]{1,200})>")
_ITALICS = re.compile(r"(?<!\w)_([^_\n]{1,200})_(?!\w)")
_ORDER_LINK = re.compile(
    r"<?https?://[!-~]{1,200}?/orders?/(?:%23)?([a-z]{0,4}-?\d{3,12})(?![\w-])[!-(*-~]*",
    re.ASCII | re.IGNORECASE,
)


@lru_cache(maxsize=256)  # one message is read many times over
def tidy(text: str) -> str:
    """Keeps case and line breaks. No run of white space survives to make a pattern backtrack."""
    text = unicodedata.normalize("NFKC", text.replace("№", "#")).translate(_TYPOGRAPHY)
    text = _ITALICS.sub(r"\1", _SLACK_LINK.sub(r"\2 \1", text))
    text = _ORDER_LINK.sub(r"order #\1", text)
    return "\n".join(" ".join(line.split()) for line in text.splitlines() if line.strip())


@lru_cache(maxsize=256)
def fold(text: str) -> str:
    """Lower case, one Chinese script, and no apostrophes: "Don't" and "dont" are one word."""
    return simplified(tidy(text)).casefold().replace("'", "")


def sentences(text: str) -> list[str]:
    return [each for each in re.split(r"(?<=[.!?])\s+|(?<=[。！？])|\n", text) if each.strip()]


def pattern(source: str, flags: re.RegexFlag = re.IGNORECASE) -> re.Pattern[str]:
    """Compile a pattern written over several lines. Unlike re.VERBOSE, spaces count."""
    return re.compile(re.sub(r"\s*\n\s*", "", source), flags)


def folded_pattern(source: str) -> re.Pattern[str]:
    """For text that `fold` has put in lower case, which is quicker to search as it is."""
    return pattern(source, re.NOFLAG)
