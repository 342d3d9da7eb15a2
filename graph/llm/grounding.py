"""Keeps out of a request any id or words that an LLM has made up. Pure."""

import re
from collections.abc import Sequence

from baton.orders import Order
from graph.dialogue.scene import Scene
from graph.requests.general.talk import TicketStatus
from graph.requests.kind import RequestKind
from graph.requests.own import OwnRequest
from graph.requests.quoting import customers_words, is_written_in
from tools.plugins.fields import Parameter

_ORDER_ID = re.compile(r"\w[\w-]{0,63}", re.ASCII)
# An id or an e-mail address is one word. Chinese and Japanese have no spaces between theirs.
_WORD = re.compile(r"[a-z\d]+(?:[-_.@+][a-z\d]+)*|[^\W_]")


def grounded(
    kind: RequestKind, given: dict[str, str], scene: Scene, orders: Sequence[Order]
) -> dict[str, str]:
    """A refused value is left empty, so that it still clears the one that it was to correct."""
    earlier = scene.focus.request_of(kind.name)  # it may be older than the remembered messages
    said = "\n".join([customers_words(scene), *(earlier.values.values() if earlier else ())])

    def kept(field: Parameter, value: str) -> str:
        if field.form == "order":
            ids = (_order_id(each.strip(" #"), said, orders) for each in value.split(","))
            return ",".join(dict.fromkeys(filter(None, ids)))
        if field.form == "choice":
            return next((str(c) for c in field.choices if str(c).lower() == value.lower()), value)
        if field.form == "pattern":
            return value if is_written_in(value, said) else ""
        if field.form == "text" and kind.name == TicketStatus.name:
            known = re.findall(r"\d+", f"{said} {scene.ticket_id}")
            return value if {*re.findall(r"\d+", value)} <= {*known} else ""
        # Other kinds check their text themselves. A team's code may take any for an id.
        if field.form == "text" and isinstance(kind, OwnRequest):
            return value if _words(value) <= _words(said) else ""
        return value

    return {f.name: kept(f, given[f.name].strip()) for f in kind.fields if f.name in given}


def _order_id(typed: str, said: str, orders: Sequence[Order]) -> str | None:
    """One that they wrote need not be theirs: they are then told that it cannot be found."""
    own = next((order.id for order in orders if order.id.casefold() == typed.casefold()), None)
    return own or (typed if _ORDER_ID.fullmatch(typed) and is_written_in(typed, said) else None)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))
