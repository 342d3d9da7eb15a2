"""A takeover or a withdrawal may be queued behind the event in hand. This looks for them."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeGuard

from baton.people import Person
from graph.action.state import Objection
from graph.understanding import is_withdrawal
from handover.events import Clicked, Event, StaffTalk, Written
from handover.ticket import Ticket

TAKES_OVER = ("take_over", "reply", "send_draft")


class People(Protocol):
    async def person(self, person_id: str, *, fresh: bool = False) -> Person:
        """With `fresh`, whether they are staff is asked of the platform now."""


@dataclass(frozen=True)
class Lookahead:
    queued: Callable[[], Awaitable[Sequence[Event]]]
    people: People

    async def has_stepped_in(self, ticket: Ticket) -> bool:
        if ticket.owner:
            return True
        for author in {event.by for event in await self.queued() if _would_take_over(event)}:
            if author == ticket.customer.id:
                continue
            if (await self.people.person(author, fresh=True)).is_staff:
                return True
        return False

    async def objection(self, ticket: Ticket, customer: Person) -> Objection | None:
        for event in await self.queued():
            if isinstance(event, Written) and event.by == customer.id and is_withdrawal(event.text):
                return "withdrawn"
        return "taken_over" if await self.has_stepped_in(ticket) else None


def reply_in(talk: StaffTalk) -> str | None:
    """The TEXT of `@Baton reply TEXT`."""
    command = re.fullmatch(r"\s*reply(?:\s*:\s*|\s+)(\S.*)", talk.text, re.IGNORECASE | re.DOTALL)
    return command[1].strip() if talk.to_bot and command else None


def _would_take_over(event: Event) -> TypeGuard[Written | StaffTalk | Clicked]:
    if isinstance(event, StaffTalk):
        return reply_in(event) is not None
    return isinstance(event, Written) or (isinstance(event, Clicked) and event.verb in TAKES_OVER)
