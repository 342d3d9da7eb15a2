"""Each rule of a language pack is held to its own examples."""

import re
import tomllib
from collections import defaultdict
from pathlib import Path

import graph
from graph.requests.registry import built_in
from graph.understanding.rules import PACKS, rules_by_language
from graph.understanding.text import fold, pattern, tidy


def test_each_rule_matches_what_it_must_and_nothing_that_it_must_not():
    def holds(rule, text):
        return bool(pattern(rule.pattern).search(tidy(text) if rule.as_typed else fold(text)))

    wrong = [
        (language, name, text)
        for language, rules in rules_by_language().items()
        for name, rule in rules.items()
        for text in (*rule.matches, *rule.misses)
        if holds(rule, text) != (text in rule.matches)
    ]
    assert wrong == []


def test_a_rule_for_folded_text_has_no_capitals_since_they_could_never_match():
    with_capitals = [
        (language, name)
        for language, rules in rules_by_language().items()
        for name, rule in rules.items()
        if not rule.as_typed and re.search("[A-Z]", re.sub(r"\\u\w{4}|\\.|\(\?P", "", rule.pattern))
    ]
    assert with_capitals == []


def test_every_rule_is_used():
    root = Path(graph.__file__).parents[1]
    source = "".join(
        p.read_text() for d in ("graph", "handover", "bot") for p in (root / d).rglob("*.py")
    )
    named = set(re.findall(r'"(\w+)"', source))
    named |= {f"refuses_{intent}" for intent in built_in()}
    unused = {name for rules in rules_by_language().values() for name in rules} - named
    assert {name for name in unused if not name.startswith("feature_")} == set()


def test_a_name_belongs_to_one_file_since_a_later_rule_would_hide_it():
    files = defaultdict(set)
    for path in Path(str(PACKS)).glob("*/*.rules.toml"):
        for name in tomllib.loads(path.read_text("utf-8")):
            files[path.parent.name, name].add(path.name)
    assert {name: found for name, found in files.items() if len(found) > 1} == {}
