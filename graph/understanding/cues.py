"""Applies the packs' cues that depend on what stands before them."""

import re
from collections.abc import Iterable, Iterator

from graph.understanding import rules
from graph.understanding.text import fold

_LOOK_BACK = 40


def found_unless_after(name: str, before: str, text: str) -> Iterator[re.Match[str]]:
    """Each match of a rule in the folded text, but for those that follow the rule `before`."""
    words = fold(text)
    for found in rules.find_all(name, words):
        if not rules.holds(before, words[: found.start()][-_LOOK_BACK:]):
            yield found


def wants_person(text: str) -> bool:
    wishes = found_unless_after("wants_person", "before_no_wish", text)
    is_wished = any(not rules.holds("own_people", wish[0]) for wish in wishes)
    return is_wished and not rules.holds("asks_the_hours", text)


def drop_refusals(text: str, intents: Iterable[str]) -> tuple[set[str], str]:
    """What the customer says they do not want, and the message without those clauses."""
    known = {name for pack in rules.rules_by_language().values() for name in pack}
    words, refused = fold(text), set[str]()
    for intent in (intent for intent in intents if f"refuses_{intent}" in known):
        for found in list(found_unless_after(f"refuses_{intent}", "before_a_reproach", words)):
            refused.add(intent)
            words = words.replace(found[0], "", 1)
    return refused, words.strip(" ,.;!。") if refused else text
