"""Makes every client, and passes them in. Nothing else connects to anything."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial

import aiohttp
import httpx
from docket import Docket
from redis.asyncio import Redis
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

from baton.clock import Clock
from baton.wording import Wording
from bot.assembly import build_desk
from bot.models import Models
from bot.runtime.connection import check_durable, connect
from bot.runtime.drain import Drain
from bot.runtime.inbox import Inbox
from bot.runtime.named import named
from bot.runtime.outbox import Outbox
from bot.runtime.problems import Problems
from bot.runtime.rate import RateLimit
from bot.runtime.sweep import Sweep
from bot.runtime.weekly import WeeklyPost
from bot.runtime.worker import open_docket, wake, working
from bot.settings import Config, Settings
from bot.slack.api import PLATFORM, TIMEOUT_SECONDS, web_client
from bot.slack.blocks import Drawing
from bot.slack.directory import Directory
from bot.slack.files import Files
from bot.slack.home import Home
from bot.slack.interactions import Interactions
from bot.slack.listener import bolt_app
from bot.slack.messages import MessageIntake
from bot.slack.sender import SlackSender
from graph.checkpoints.choice import Saver, open_saver
from graph.llm.model import MODEL
from handover.overview import Overview
from handover.people import People
from handover.places import Place
from handover.status import StatusAnswers
from handover.store import TicketStore
from tools.breaker import Breaker
from tools.orders.access import SHOP
from tools.orders.api import OrderApi
from tools.orders.order import Backend
from tools.orders.sample import SampleShop


@dataclass(frozen=True)
class Baton:
    """The clients that both halves share. `listener` and `worker` build the halves on them."""

    settings: Settings
    config: Config
    clock: Clock
    say: Wording
    redis: Redis
    docket: Docket
    saver: Saver
    slack: AsyncWebClient
    directory: Directory
    people: People
    home: Home
    backend: Backend | None
    tickets: TicketStore
    inbox: Inbox
    outbox: Outbox
    problems: Problems

    def listener(self) -> AsyncApp:
        settings, say = self.settings, self.say
        messages = MessageIntake(
            self.inbox,
            self.outbox,
            RateLimit(self.redis, settings.baton_rate_limit),
            self.directory,
            self.slack,
            settings.baton_support_channels,
            _staff_channels(settings, self.config),
            self.config.desk,
            say,
        )
        team = self.config.team(has_shop=self.backend is not None)
        interactions = Interactions(
            self.inbox, self.tickets, self.home, self.people, team, self.slack, say
        )
        secret = settings.slack_signing_secret.get_secret_value()
        return bolt_app(self.slack, secret, messages, interactions)

    def worker(self, models: Models) -> AbstractAsyncContextManager[None]:
        breakers = [Breaker(self.redis, self.clock, name) for name in (SHOP, MODEL)]
        redis, inbox, clock, config = self.redis, self.inbox, self.clock, self.config
        weekly = WeeklyPost(
            redis, inbox, clock, config.report, config.hours.zone, self.say, models.embedder
        )
        sweep = Sweep(redis, inbox, partial(wake, self.docket), breakers, clock, weekly)
        return working(self.docket, self.drain(models), sweep, config.worker)

    def drain(self, models: Models) -> Drain:
        desk = build_desk(
            models,
            config=self.config,
            auto_approve=self.settings.auto_approve,
            redis=self.redis,
            saver=self.saver,
            backend=self.backend,
            people=self.people,
            clock=self.clock,
            say=self.say,
        )
        return Drain(self.redis, self.inbox, self.outbox, desk, self.saver, self.problems)


@asynccontextmanager
async def wire(
    settings: Settings, config: Config, redis_url: str, clock: Clock
) -> AsyncIterator[Baton]:
    say = Wording(config.wording, config.translations)
    config.check_routes(settings)
    async with AsyncExitStack() as stack:
        redis = await stack.enter_async_context(connect(redis_url))
        if settings.has_real_shop and not settings.baton_allow_volatile_redis:
            await check_durable(redis)
        saver = await open_saver(redis, settings.baton_checkpointer)

        session = aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=TIMEOUT_SECONDS))
        await stack.enter_async_context(session)
        token, staff = (
            settings.slack_bot_token.get_secret_value(),
            _staff_channels(settings, config),
        )
        slack = web_client(token, settings.slack_api_url, session)
        directory = await Directory.open(slack, staff, settings.baton_support_channels)

        docket = await stack.enter_async_context(open_docket(redis_url))
        tickets, problems = TicketStore(redis), Problems(redis, clock)
        people, status = People(directory, redis), StatusAnswers(tickets, say)
        overview = Overview(tickets, status, people, partial(named, redis), config.approvals, say)
        home = Home(slack, overview, Drawing(directory.installation.url, say))
        files = Files(slack, session, config.desk.file_bytes)
        main = Place(platform=PLATFORM, channel=staff[0])
        sender = SlackSender(slack, main, directory, home.drawing, files, home.show)
        yield Baton(
            settings=settings,
            config=config,
            clock=clock,
            say=say,
            redis=redis,
            docket=docket,
            saver=saver,
            slack=slack,
            directory=directory,
            people=people,
            home=home,
            backend=await _backend(settings, redis, clock, stack),
            tickets=tickets,
            inbox=Inbox(redis, clock, partial(wake, docket)),
            outbox=Outbox(redis, sender, tickets, problems, clock),
            problems=problems,
        )


def _staff_channels(settings: Settings, config: Config) -> tuple[str, ...]:
    return tuple(dict.fromkeys([settings.baton_staff_channel, *config.staff_channels]))


async def _backend(
    settings: Settings, redis: Redis, clock: Clock, stack: AsyncExitStack
) -> Backend | None:
    if settings.baton_orders is None:
        return None
    if settings.baton_orders == "demo":
        shop = SampleShop(redis, clock)
        await shop.open()
        return shop
    token = settings.baton_orders_token.get_secret_value()
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    # tools/dependency.py sets the time-out, on the whole call.
    http = httpx.AsyncClient(base_url=settings.baton_orders, headers=headers, timeout=None)
    return OrderApi(await stack.enter_async_context(http))
