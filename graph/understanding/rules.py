"""The named rules of the language packs in `packs/`.

A rule is a pattern, with messages that it must and must not match; a test holds it to them. Every
pack's rule of a name is tried, since one message may mix languages.
"""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from pydantic import Field, TypeAdapter

from baton.model import Options
from graph.understanding.text import fold, folded_pattern, pattern

PACKS = files(__package__) / "packs"


class Rule(Options):
    pattern: str  # for folded text: lower case, with no apostrophes. Line breaks are ignored
    as_typed: bool = False  # it needs the capitals and apostrophes, or its groups are copied
    matches: list[str] = Field(min_length=1)
    misses: list[str] = Field(min_length=1)


@cache
def rules_by_language() -> dict[str, dict[str, Rule]]:
    """A pack keeps its rules in any number of files named *.rules.toml."""
    shape = TypeAdapter(dict[str, Rule])
    return {
        pack.name: {
            name: rule
            for file in sorted(pack.iterdir(), key=str)
            if file.name.endswith(".rules.toml")
            for name, rule in shape.validate_python(tomllib.loads(file.read_text("utf-8"))).items()
        }
        for pack in sorted(PACKS.iterdir(), key=str)
    }


@cache
def _compiled(name: str, is_plain: bool) -> tuple[tuple[re.Pattern[str], bool], ...]:
    """`is_plain` is for folded ASCII, where not ignoring case halves the time of a search."""
    found = [pack[name] for pack in rules_by_language().values() if name in pack]
    if not found:
        raise KeyError(f"no language pack has the rule {name}")
    for_folded = folded_pattern if is_plain else pattern
    return tuple(
        (pattern(rule.pattern) if rule.as_typed else for_folded(rule.pattern), rule.as_typed)
        for rule in found
    )


def compiled(name: str) -> list[re.Pattern[str]]:
    return [each for each, _ in _compiled(name, False)]


def find(name: str, text: str) -> re.Match[str] | None:
    words = fold(text)
    for each, as_typed in _compiled(name, words.isascii()):
        if found := each.search(text if as_typed else words):
            return found
    return None


def find_all(name: str, words: str) -> Iterator[re.Match[str]]:
    """Every match in a text that is already folded."""
    for each, _ in _compiled(name, words.isascii()):
        yield from each.finditer(words)


def holds(name: str, text: str) -> bool:
    return find(name, text) is not None


def without(name: str, text: str) -> str:
    """The folded text, less all that the rule matches."""
    text = fold(text)
    for each in compiled(name):
        text = each.sub(" ", text)
    return " ".join(text.split())
