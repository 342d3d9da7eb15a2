"""Everything outside Baton: the platforms, the shop, and who works there."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import asdict, replace

from fastapi import APIRouter, Depends

from baton.errors import SetupError
from bot.app.web import http_app, listen, serving
from bot.lab.chaos.callers import note_caller
from bot.lab.chaos.connections import Connections
from bot.lab.chaos.model import ScriptedModel
from bot.lab.chaos.platforms.api import ApiDriver
from bot.lab.chaos.platforms.chat import ChatDriver
from bot.lab.chaos.platforms.driver import Driver
from bot.lab.chaos.platforms.slack import SlackDriver
from bot.lab.chaos.records import Card, Downtime, PlatformName, Post
from bot.lab.chaos.roles import FINANCE, LEAD
from bot.lab.chaos.shops import FRONTS
from bot.lab.chaos.voucher import SHOP_VARIABLE, TOKEN_VARIABLE, Chain
from bot.lab.sandbox import Member
from bot.lab.sandbox.faults import Intercept
from bot.lab.sandbox.receiver import WebhookReceiver
from bot.lab.sandbox.shop import ShopSandbox
from bot.lab.sandbox.trackers import GitHubSandbox

TEAM = ("sam", "priya", "noor")


class Environment:
    def __init__(
        self,
        customers: int,
        teams: int,
        platforms: Sequence[PlatformName],
        chained: Iterable[int],
        connections: Connections,
    ) -> None:
        """Staff have an account on each chat. The first has the main staff channel.

        `chained` gives the positions of the customers who have approvers of their own.
        """
        self.customers = [_customer(number) for number in range(1, customers + 1)]
        self.approvers = {self.customers[n].id: _approvers(self.customers[n]) for n in chained}
        others = [*self.customers, *(m for own in self.approvers.values() for m in own.values())]
        rota = [[_colleague(f"{name}{number + 1}") for name in TEAM] for number in range(teams)]
        # A team has one conversation at a time, so that what it is told privately is about that.
        self.free_teams: asyncio.Queue[list[Member]] = asyncio.Queue()
        for team in rota:
            self.free_teams.put_nowait(team)
        staff = [LEAD, *FINANCE, *(member for team in rota for member in team)]
        self.downtimes: list[Downtime] = []
        self.shop, self.tracker, self.receiver = ShopSandbox(), GitHubSandbox(), WebhookReceiver()
        self.front = FRONTS[connections.shop](self.shop)
        self.model = ScriptedModel() if connections.llm else None
        self.slack: SlackDriver | None = None
        self.api = ApiDriver() if "api" in platforms else None
        self.chats: dict[PlatformName, ChatDriver] = {}
        if "slack" in platforms:
            self.slack = SlackDriver(others, staff, socket_mode=connections.socket_mode)
            self.chats["slack"] = self.slack
        if "teams" in platforms:
            from bot.lab.chaos.platforms.teams import TeamsDriver  # an extra

            self.chats["teams"] = TeamsDriver(others, staff, self.downtimes)
        self.drivers: dict[PlatformName, Driver] = {**self.chats}
        if self.api:
            self.drivers["api"] = self.api
        self._address = ""

    @asynccontextmanager
    async def open(self) -> AsyncIterator[None]:
        shop = APIRouter(prefix="/{caller}", dependencies=[Depends(note_caller)])
        for system in (self.shop, self.front, self.tracker, self.receiver, self.model):
            if system:
                shop.include_router(system.router)
        routes = APIRouter()
        async with AsyncExitStack() as stack:
            listener = stack.enter_context(listen("127.0.0.1", 0))
            self._address = f"http://127.0.0.1:{listener.getsockname()[1]}"
            self.tracker.base_url = f"{self._address}/browser"
            for chat in self.chats.values():
                chat.observer.app.base_url = self._address
                await stack.enter_async_context(chat.observer.app)
                routes.include_router(chat.router)
            routes.include_router(shop)
            if self.api:
                stack.push_async_callback(self.api.close)
            await stack.enter_async_context(serving(http_app(routes), listener))
            yield

    def settings(self, process: str) -> dict[str, str]:
        """What joins one of Baton's processes to this environment, and to nothing else."""
        chats = list(self.chats.values())
        return {
            **{name: value for chat in chats for name, value in chat.settings(process).items()},
            **(self.api.settings() if self.api else {}),
            "BATON_SUPPORT_CHANNELS": ",".join(id for chat in chats for id in chat.support),
            "BATON_STAFF_CHANNEL": chats[0].staff,
            **self.front.settings(f"{self._address}/{process}"),
            **(self.model.settings(f"{self._address}/{process}") if self.model else {}),
            SHOP_VARIABLE: f"{self._address}/{process}/shop",
            TOKEN_VARIABLE: self.shop.token,
            **self.tracker.environment,
            "GITHUB_API_URL": f"{self._address}/{process}/github",
            "BATON_WEBHOOK_URL": f"{self._address}/{process}/webhooks",
            "BATON_WEBHOOK_SECRET": self.receiver.secret,
            "BATON_DETAILS_IN_CHANNELS": "true",  # the checks take a private reply for a refusal
        }

    @property
    def routes(self) -> dict[str, list[str]]:
        """The support channels of each staff channel but the main one."""
        routed = [id for chat in self.chats.values() for id in chat.routed_to_teams]
        return {chat.staff: routed for chat in list(self.chats.values())[1:]}

    def listening_at(self, listener: str | None) -> None:
        for chat in self.chats.values():
            chat.listening_at(listener)
        if self.api:
            self.api.client.listener = listener

    def intercept_with(self, at_the_shop: Intercept, at_a_platform: Intercept) -> None:
        self.shop.intercept = at_the_shop
        self.tracker.intercept = self.receiver.intercept = at_a_platform
        if self.model:
            self.model.intercept = at_a_platform
        for chat in self.chats.values():
            chat.intercept_with(at_a_platform)
        if self.api:
            self.api.client.intercept = at_a_platform

    async def install(self) -> None:
        for name, chat in self.chats.items():
            if not await chat.install(LEAD):
                raise SetupError(f"The run's listener refused to be added to {name.title()}.")

    def cards(self, customer_email: str | None) -> list[Card]:
        """With None, what staff were told about no customer."""
        cards = (c for chat in self.chats.values() for c in chat.observer.cards(customer_email))
        return sorted(cards, key=lambda card: card.post.at)

    def to_approvers(self, customer: Member) -> list[Post]:
        """All that is in their direct messages, each `only_for` its reader."""
        posts = (
            replace(post, only_for=member.name)
            for member in self.approvers.get(customer.id, {}).values()
            for chat in self.chats.values()
            for post in chat.observer.thread(chat.observer.app.dm(member.id), None)
        )
        return sorted(posts, key=lambda post: post.at)

    def poor_ratings(self, customer: Member) -> list[Post]:
        return [p for chat in self.chats.values() for p in chat.observer.poor_ratings(customer)]

    def ephemerals(self, person: Member) -> list[Post]:
        return [post for driver in self.drivers.values() for post in driver.ephemerals(person)]

    def activity(self) -> list[int]:
        """It changes whenever Baton does anything but nudge and close."""
        return [
            len(self.shop.writes),
            len(self.tracker.issues),
            *(chat.observer.activity() for chat in self.chats.values()),
            *(ticket.activity for ticket in (self.api.tickets if self.api else ())),
        ]


def _customer(number: int) -> Member:
    return Member(f"UCUSTOMER{number}", f"Customer {number}", f"customer{number}@example.com")


def _colleague(name: str) -> Member:
    """The API names them by the first part of their address, so the chats do too."""
    return Member(f"U{name.upper()}", name, f"{name}@example.org")


def _approvers(customer: Member) -> dict[str, Member]:
    return {
        role: Member(f"{customer.id}{role.upper()}", f"{role.title()} of {customer.name}", address)
        for role, address in asdict(Chain.of(customer.email)).items()
    }
