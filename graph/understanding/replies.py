"""Short replies: yes, no, never mind and courtesies.

Each is recognised only when the whole message is made of the packs' phrases, so one unknown word
("but", "wait", a number) is enough to make it something else.
"""

import re
from functools import lru_cache
from typing import Literal

import emoji

from graph.understanding import rules
from graph.understanding.text import fold

Courtesy = Literal["greeting", "thanks", "goodbye", "ack"]

_LONGEST_REPLY = 240
# Emoji are phrases in every language.
_EMOJI = {
    "yes_phrase": "👍✅✔👌",
    "ack_phrase": "👍✅✔👌",
    "no_phrase": "👎❌",
    "thanks_phrase": "🙏🙌",
    "greeting_phrase": "👋",
    "around_a_withdrawal": "👍👌👎❌",
}
_DECORATION = re.compile(r":skin-tone-\d:|[🏻-🏿🙂😊😀😃❤]|:-?\)")
_PUNCTUATION = re.compile(r"[.,!¡;:*_\"#()—。、-]")
# Where Latin letters meet a script that is written without spaces.
_CHANGE_OF_SCRIPT = re.compile(r"(?<=[a-z])(?=[\u3040-\u9fff])|(?<=[\u3040-\u9fff])(?=[a-z])")
_POLITE = ("polite_phrase", "thanks_phrase")
_COURTESIES: dict[str, Courtesy] = {
    "goodbye_phrase": "goodbye",
    "thanks_phrase": "thanks",
    "solved_phrase": "thanks",
    "greeting_phrase": "greeting",
    "ack_phrase": "ack",
}


def read_answer(text: str) -> Literal["yes", "no"] | None:
    """Yes or no, if that is all the message says. Money moves on a yes, so doubt is None."""
    words = _words(re.sub(r"(?m)^> .*", "", text))  # quoted lines are somebody else's
    if rules.holds("only_acknowledges", words):
        return None
    found = _phrases(words, "yes_phrase", "no_phrase", "with_a_yes", *_POLITE) - set(_POLITE)
    if found - {"with_a_yes"} == {"yes_phrase"}:
        return "yes"
    return "no" if found == {"no_phrase"} else None


def is_a_stray_yes(text: str, question: str) -> bool:
    """A yes is no answer to a question such as "What do you need it for?"."""
    return read_answer(text) == "yes" and rules.holds("open_question", question)


def is_withdrawal(text: str) -> bool:
    """Whether the message takes back a request and asks for nothing new."""
    if rules.holds("refuses_and_asks", text):
        return False
    if _withdraws(text):
        return True
    clauses = re.split(r"[,.;!\n]| - ", fold(text))
    for reason in rules.compiled("gives_a_reason"):
        clauses = [part for clause in clauses for part in reason.split(clause)]
    clear = [c for c in clauses if rules.holds("clear_withdrawal", c) and _withdraws(c)]
    rest = (clause for clause in clauses if clause not in clear)
    return bool(clear) and not any("?" in c or rules.holds("asks_for_more", c) for c in rest)


def calls_it_off(text: str) -> bool:
    """Whether an answer to a confirmation refuses it, with a reason at most."""
    clauses = re.split(r"[,.;!\n]| - ", text)
    rest = [clause for clause in clauses if not rules.holds("calls_it_off", clause)]
    return len(rest) < len(clauses) and not rules.holds("names_another_way", " ".join(rest))


def read_courtesy(text: str) -> Courtesy | None:
    words = _words(text).replace(" ?", "")
    found = _phrases(words, *_COURTESIES, "around_a_courtesy")
    if "solved_phrase" in found and "?" in fold(text):
        return None
    return next((courtesy for rule, courtesy in _COURTESIES.items() if rule in found), None)


def _withdraws(text: str) -> bool:
    words = _words(text).replace(" ?", "")
    return "withdrawal_phrase" in _phrases(
        words, "withdrawal_phrase", "around_a_withdrawal", *_POLITE
    )


@lru_cache(maxsize=256)
def _words(text: str) -> str:
    text = _DECORATION.sub(" ", fold(emoji.emojize(text, language="alias")))
    text = _CHANGE_OF_SCRIPT.sub(" ", _PUNCTUATION.sub(" ", text))
    return " ".join(text.replace("?", " ?").split())


def _phrases(words: str, *names: str) -> set[str]:
    """The rules whose phrases make up the words, longest first; none if any word is left over."""
    if len(words) > _LONGEST_REPLY:
        return set()
    used: set[str] = set()
    position = 0
    while position < len(words):
        ends = {name: _end_of_phrase(name, words, position) for name in names}
        name = max(ends, key=ends.__getitem__)
        if ends[name] == position:
            return set()
        used.add(name)
        position = ends[name] + words.startswith(" ", ends[name])
    return used


def _end_of_phrase(name: str, words: str, start: int) -> int:
    if words[start] in _EMOJI.get(name, ""):
        return start + 1
    found = (phrase.match(words, start) for phrase in rules.compiled(name))
    return max((each.end() for each in found if each), default=start)
