"""Everything outside Baton: the stand-ins for Slack and the shop, and who works there."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar

from fastapi import APIRouter, Depends

from bot.sandbox import Channel, Member, SlackSandbox
from bot.sandbox.shop import ShopSandbox
from bot.web import http_app, listen, serving

SUPPORT_CHANNELS = ("CHELP", "CORDERS", "CRETURNS")
STAFF_CHANNEL = "CSTAFF"
TEAM = ("Sam", "Priya", "Noor")
LEAD = Member("ULEAD", "Lee Okafor", "lead@example.org")  # to whom a missed deadline is escalated

# The process whose call is being answered. Each has its own address, so that a fault can be aimed.
CALLER: ContextVar[str] = ContextVar("caller")


class Office:
    def __init__(self, customers: int, teams: int) -> None:
        self.customers = [_member("Customer", number) for number in range(1, customers + 1)]
        rota = [[_member(name, number + 1) for name in TEAM] for number in range(teams)]
        # A team has one conversation at a time, so that what it is told privately is about that.
        self.free_teams: asyncio.Queue[list[Member]] = asyncio.Queue()
        for team in rota:
            self.free_teams.put_nowait(team)
        staff = [LEAD, *(member for team in rota for member in team)]
        everyone = [member.id for member in (*self.customers, *staff)]
        channels = [
            *(Channel(id, id[1:].lower(), everyone) for id in SUPPORT_CHANNELS),
            Channel(STAFF_CHANNEL, "staff", [member.id for member in staff], private=True),
        ]
        self.slack = SlackSandbox([*self.customers, *staff], channels, calls_kept=None)
        self.shop = ShopSandbox()

    def address_for(self, process: str) -> str:
        return f"{self.slack.base_url}/{process}"

    @asynccontextmanager
    async def open(self) -> AsyncIterator[None]:
        routes = APIRouter(prefix="/{caller}", dependencies=[Depends(_note_caller)])
        routes.include_router(self.slack.router)
        routes.include_router(self.shop.router)
        with listen("127.0.0.1", 0) as listener:
            self.slack.base_url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            async with self.slack, serving(http_app(routes), listener):
                yield


async def _note_caller(caller: str) -> None:
    CALLER.set(caller)


def _member(name: str, number: int) -> Member:
    handle = f"{name}{number}"
    return Member(f"U{handle.upper()}", f"{name} {number}", f"{handle.lower()}@example.com")
