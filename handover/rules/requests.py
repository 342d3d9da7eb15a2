"""Reads a customer's requests back from the transcript.

While staff have a conversation the bot reads nothing. When they send it on again, all that the
customer has said must count: "only $20" in a later message narrows the refund in an earlier one.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from baton.people import Person
from graph.requests.registry import built_in
from graph.understanding import (
    CONFIDENT,
    Interpreter,
    Slots,
    Understanding,
    is_withdrawal,
    read_answer,
)
from handover.model.ticket import Ticket
from handover.model.timeline import TimelineEntry

MOST_LINES = 40
FEWEST_WORDS = 4  # of a message that says something by itself
SENT = ("unsure", "pending", "done")


@dataclass(frozen=True)
class Line:
    message: str | None
    text: str
    read: Understanding

    @property
    def request(self) -> str | None:
        """Its intent, if it plainly asks for a look-up or a change."""
        return self.read.intent if takes_values(self.read.intent) and self.is_sure else None

    @property
    def is_sure(self) -> bool:
        return self.read.confidence >= CONFIDENT

    @property
    def orders(self) -> set[str]:
        return {*self.read.slots.order_ids}

    @property
    def has_a_sum(self) -> bool:
        slots = self.read.slots
        return slots.amount is not None or slots.half or slots.whole

    @property
    def has_values(self) -> bool:
        return self.read.slots != Slots()

    @property
    def is_filler(self) -> bool:
        is_chatter = self.read.intent == "talk_to_human" or self.read.courtesy
        return (
            bool(is_chatter or read_answer(self.text) or is_withdrawal(self.text))
            and not self.has_values
        )


@dataclass(frozen=True)
class Restated:
    """One request, put together from the messages that it was spread over."""

    text: str
    quote: str  # the part of the text that asks, for a card
    messages: tuple[str, ...]
    understanding: Understanding


def is_a_fragment(text: str) -> bool:
    """Such as "Friday" or "about 200", which mean nothing without what went before."""
    words = re.findall(r"[a-z']+|[^\W\d_]", text.lower())
    return len(words) < FEWEST_WORDS and not text.rstrip().endswith(("?", "？"))


def with_its_request(ticket: Ticket, text: str, *, continues: bool) -> str:
    """For a card. A last message such as "yes" or "Friday" does not show what is wanted."""
    if ticket.request.endswith(f"\n{text}"):
        return ticket.request
    leans_back = continues or read_answer(text) or is_a_fragment(text)
    is_apart = ticket.request and not text.startswith(ticket.request.removesuffix("…"))
    return f"{ticket.request}\n{text}" if leans_back and is_apart else text


def takes_values(intent: str) -> bool:
    return intent not in built_in() or built_in()[intent].needs_shop


def as_they_stand(timeline: Iterable[TimelineEntry], person_id: str) -> dict[str, str]:
    """The latest text of each of a person's messages, by id, without those that were deleted."""
    return {
        entry.message: entry.text
        for entry in timeline
        if (entry.kind, entry.by_id) == ("customer", person_id)
        and entry.message
        and not entry.details.get("deleted")
    }


async def open_lines(
    ticket: Ticket, timeline: Sequence[TimelineEntry], customer: Person, interpreter: Interpreter
) -> list[Line]:
    """The customer's messages, without those that asked for something which has been sent."""
    sent = [p for p in ticket.proposals.values() if p.stage in SENT]
    served = {message for proposal in sent for message in proposal.messages}
    texts = [*as_they_stand(timeline, customer.id).items()][-MOST_LINES:]
    unsent = ((id, text) for id, text in texts if id not in served)
    return [Line(id, text, await interpreter.understand(text)) for id, text in unsent]


def line_for(intent: str, lines: Sequence[Line], asked_in: str | None) -> Line:
    """A question or a problem is one message: that on the card, or else the likeliest."""

    def fit(line: Line) -> tuple[bool, bool, bool]:
        return line.message == asked_in, line.read.intent == intent, not line.request

    return max(reversed(lines), key=fit)


def restate(
    ticket: Ticket, lines: Sequence[Line], intent: str, interpreter: Interpreter
) -> Restated:
    """A line is left out only if it is plainly about something else.

    One too many leads to a question, where one too few could lead to the wrong sum.
    """
    asking = [line for line in lines if line.request == intent]
    if not takes_values(intent):
        lines = asking = [line_for(intent, lines, ticket.request_id)]
    named = next((ids for line in reversed(asking) if (ids := line.read.slots.order_ids)), ())
    in_hand = {p.subject for p in ticket.open_proposals if p.progress.confirmed}

    def is_another(line: Line) -> bool:
        own = line.orders
        is_apart = bool(named and own and line.request) and own.isdisjoint(named)
        return is_apart and (line.request != intent or own <= in_hand)

    kept = [line for line in lines if not is_another(line)]
    text = "\n".join(line.text for line in kept)
    quote = "\n".join(line.text for line in kept if line in asking or line.has_values)
    slots = interpreter.read_slots(text)
    return Restated(
        text=text,
        quote=quote or text,
        messages=tuple(line.message for line in kept if line.message),
        understanding=Understanding(intent=intent, confidence=1.0, priority="low", slots=slots),
    )
