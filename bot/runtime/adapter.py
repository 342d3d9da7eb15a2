"""What a way in and out, such as Slack, gives Baton, and what it is given."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from fastapi import APIRouter
from redis.asyncio import Redis

from baton.clock import Clock
from baton.wording import Wording
from bot.runtime.accounts import Directory
from bot.runtime.inbox import Inbox
from bot.runtime.platform import Platform
from bot.runtime.problems import Problems
from bot.runtime.rate import RateLimit
from bot.runtime.vitals import Vitals
from handover.options import TeamOptions
from handover.overview import Overview
from handover.people import People
from handover.places import Place
from handover.store import TicketStore


@dataclass(frozen=True)
class Shared:
    redis: Redis
    inbox: Inbox
    tickets: TicketStore
    people: People
    overview: Overview
    rate: RateLimit
    problems: Problems
    address: Callable[[Place], str | None]  # on whichever platform the place is
    team: TeamOptions
    say: Wording
    clock: Clock
    vitals: Vitals = field(default_factory=Vitals)


class Adapter(Protocol):
    @property
    def directory(self) -> Directory: ...

    def sender(self, shared: Shared) -> Platform: ...

    def routes(self, shared: Shared) -> APIRouter: ...
