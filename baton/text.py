"""Small things that several packages do with text."""

import re

WEB_ADDRESS = re.compile(r"https?://[^\s<>|]*[^\s<>|.,;:!?'\")\]”’…*_~`]")


def storable(text: str) -> str:
    """JSON can carry half a surrogate pair, or a NUL, and neither can be stored."""
    return text.encode(errors="replace").decode().replace("\x00", "")


def word_set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def fenced(code: str) -> str:
    """As a block of Markdown, which no backticks in the code can close."""
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", code))])
    return f"{fence}\n{code}\n{fence}"


def inside_a_sentence(source: str, flags: re.RegexFlag = re.NOFLAG) -> re.Pattern[str]:
    """People anchor a pattern to its value, which Baton has to find among other words."""
    inner = source.removeprefix("(?i)").removeprefix("^").removesuffix("$")
    re.compile(inner)  # Alone first: "a)(b" would pass inside the group below.
    return re.compile(rf"(?<![a-z\d])(?:{inner})(?![a-z\d])", re.IGNORECASE | flags)
