"""Reads Baton's messages as a person would, knowing its sentences but none of its state."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, lru_cache
from importlib.resources import files
from string import Formatter
from typing import Literal

from bot.lab.chaos.records import Card, Expected, Post
from bot.lab.chaos.voucher import Voucher


def _catalogue() -> dict[str, dict[str, str]]:
    tables: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for name in ("en.toml", "en.staff.toml", "en.desk.toml"):
        text = (files("baton") / "locales" / name).read_text(encoding="utf-8")
        for table, sentences in tomllib.loads(text).items():
            tables[table] |= sentences
    question = tables["own"]["question"].format(request=Voucher.described_as)
    own = {"name": Voucher.described_as, "question": question, "done": Voucher.when_done}
    return {**tables, "voucher": own}


_CATALOGUE = _catalogue()
ORDER_ID = r"(?:[A-Z]{4}-)?\d+"  # Stripe's have letters
_BLANKS = {"amount": r"\$[\d,]+\.\d\d", "order": ORDER_ID, "ticket": r"T-\d+", "receipt": r"[\w-]+"}
# The shop's name for each write, by the table that words it.
_WRITES = {
    "refund": "refund",
    "cancel": "cancel",
    "change_address": "address",
    "voucher": "voucher",
}


def _keys(table: str, names: str = "") -> tuple[str, ...]:
    return tuple(f"{table}.{name}" for name in names.split() or _CATALOGUE[table])


QUESTIONS = tuple(f"{table}.question" for table in _WRITES)
DONE = tuple(f"{table}.done" for table in _WRITES)
NOT_DONE = _keys("outcome", "void declined rejected withdrawn expired too_late_to_replace")
ENDINGS = (*DONE, *NOT_DONE, "outcome.failed")
WITH_STAFF = _keys("outcome", "approving approving_again escalated")
# Each is told once of a request, however many messages and clicks led to it.
NEWS = (*ENDINGS, *WITH_STAFF, *_keys("outcome", "pending unsure already_withdrawn"))
# These promise an answer, and are not one.
HOLDING = ("reply.shop_down", "outcome.delayed", "outcome.delayed_unconfirmed")
HANDED_OVER = _keys("handed_over")
TO_A_WITHDRAWAL = _keys(
    "outcome", "withdrawn already_withdrawn too_late_done too_late_sent nothing_to_stop"
)
TO_AN_EDIT = (*QUESTIONS, *_keys("outcome", "too_late_done too_late_sent edited"))
FROM_STAFF = _keys("handover", "signature handed_back resolved")
EXPIRED = "outcome.expired_unconfirmed"
TIMED = ("idle.nudge", "confirm.reminder", EXPIRED)  # a timer causes these, and no message
FAREWELLS = ("handover.resolved", "idle.closed", "reply.thanks")
TOO_LATE = ("reply.stray_yes", "reply.unchanged")  # for a yes or a no to an expired question
ASKED_AGAIN = "confirm.again"  # for a yes that Baton cannot be sure came after its question
FILE_LOST = "file.not_passed_on"
# Facts, which are told whoever has the conversation. Anything else is the bot's own voice.
NOTICES = (
    *NEWS,
    *HOLDING[1:],
    *HANDED_OVER,
    *TO_A_WITHDRAWAL,
    *FROM_STAFF,
    "idle.nudge",
    FILE_LOST,
)
ORDER_STATUS = _keys("status", "pending shipped delivered delivered_on cancelled paid")
REFUND_STATUS = _keys("refund_status")
# Why a press did not count. A ticket's status answers one that it has overtaken.
_REFUSALS = (
    *_keys("refusal"),
    *_keys("ticket", "open waiting_customer waiting_approval waiting_staff with_staff resolved"),
)
OTHER = "other"  # such as a passage from a help article
_KINDS = (
    *(*HOLDING, *NOTICES, *QUESTIONS, "outcome.denied", *ORDER_STATUS, *REFUND_STATUS),
    *(*TIMED, *FAREWELLS, *TOO_LATE, "rating.sorry", ASKED_AGAIN, "outcome.edited", FILE_LOST),
)
URGENT_WORD = "urgently"  # makes a ticket's priority high


@dataclass(frozen=True)
class RequestedWrite:
    kind: str
    order: str
    amount: Decimal
    address: str | None = None


@lru_cache(maxsize=4096)
def _pattern(key: str, known: tuple[tuple[str, str], ...]) -> re.Pattern[str]:
    table, name = key.split(".")
    shapes = _BLANKS | {blank: rf"{re.escape(value)}(?!\w)" for blank, value in known}
    pattern = ""
    for words, blank, _, _ in Formatter().parse(_CATALOGUE[table][name]):
        pattern += re.escape(words)
        if blank:
            is_repeat = f"(?P<{blank}>" in pattern
            pattern += f"(?P={blank})" if is_repeat else f"(?P<{blank}>{shapes.get(blank, '.+?')})"
    return re.compile(pattern)


def says(text: str, key: str, **known: str) -> re.Match[str] | None:
    """Find one of the catalogue's sentences. The match holds what fills its blanks."""
    return _pattern(key, tuple(known.items())).search(text)


def saying(posts: Iterable[Post], key: str, **known: str) -> list[Post]:
    return [post for post in posts if says(post.text, key, **known)]


def words(key: str) -> str:
    table, name = key.split(".")
    return str(_CATALOGUE[table][name])


@cache
def kind_of(text: str) -> str:
    return next((key for key in _KINDS if says(text, key)), OTHER)


@cache
def request_in(text: str, form: Literal["name", "question", "done"]) -> RequestedWrite | None:
    for table, kind in _WRITES.items():
        if found := says(text, f"{table}.{form}"):
            blanks = found.groupdict()
            amount = money(blanks.get("amount", "0"))
            on_a_card = re.search(rf"^{words('label.new_address')}\n(.+)", text, re.MULTILINE)
            address = on_a_card[1] if on_a_card else blanks.get("address")
            return RequestedWrite(kind, blanks["order"], amount, address)
    return None


def is_about(post: Post, question: Post) -> bool:
    """It names the request of that question. A name leaves out the address."""
    return asks_about(question, post.text)


def asks_about(question: Post, name: str) -> bool:
    asked = request_in(question.text, "question")
    return asked is not None and request_in(name, "name") == replace(asked, address=None)


def is_refusal(text: str) -> bool:
    return any(_pattern(key, ()).match(line) for line in text.splitlines()[:2] for key in _REFUSALS)


def money(shown: str) -> Decimal:
    return Decimal(shown.lstrip("$").replace(",", ""))


def fits(post: Post, answer: Expected) -> bool:
    return kind_of(post.text) in answer.kinds and answer.about in post.text


@cache
def _state(title: str) -> str:
    heading = title.partition(" · ")[2]
    keys = (*_keys("approval_title"), *_keys("handover_title"))
    return next((key for key in keys if _pattern(key, ()).fullmatch(heading)), OTHER)


def state_of(card: Card) -> str:
    """The key of its heading, such as approval_title.done."""
    return _state(card.post.text.partition("\n")[0])


def ticket_on(card: Card) -> str:
    return card.post.text.partition(" · ")[0]


def is_handover(card: Card) -> bool:
    return state_of(card).startswith("handover_title.")


def closed_by_baton(card: Card) -> bool:
    return bool(says(card.post.text, "act.resolve_alone"))


def asks_for_a_rating(post: Post) -> bool:
    """Or did, until it was given."""
    return bool(says(post.text, "rating.ask") or says(post.text, "rating.given"))


def request_on(card: Card) -> RequestedWrite | None:
    return None if is_handover(card) else request_in(card.post.text, "name")


def times_quoted(card: Card, words: str) -> int:
    return sum(note.text.splitlines().count(words) for note in card.notes)


def is_to_an_approver(text: str) -> bool:
    """Their card, in any state."""
    titles = _keys("approver", "asking approved rejected over")
    return text.partition("\n")[0].partition(" · ")[2] in map(words, titles)
