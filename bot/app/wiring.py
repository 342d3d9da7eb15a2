"""Makes every client, and passes them in. Nothing else connects to anything."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property, partial
from zoneinfo import ZoneInfo

import httpx
from fastapi import APIRouter
from redis.exceptions import RedisError

from baton.clock import Clock
from baton.orders import Backend
from bot.app.assembly import build_desk
from bot.app.models import Models
from bot.app.shops import open_shop
from bot.app.validation import check_kinds, check_mcp, check_routes
from bot.config.baton_toml import Config
from bot.config.settings import Settings
from bot.platforms.adapter import Adapter, Services
from bot.platforms.api.people import NO_CHANNEL, is_api_conversation
from bot.platforms.directory import CombinedDirectory, Directory
from bot.platforms.rate import RateLimit
from bot.platforms.registry import API, channels_on, staff_places, turned_on
from bot.runtime.background import in_background
from bot.runtime.figure_packing import FigurePacking
from bot.runtime.inbox import Inbox
from bot.runtime.issue_watch import IssueWatch
from bot.runtime.lost_cards import LostCards
from bot.runtime.outbox.named import named
from bot.runtime.outbox.platform import Platforms
from bot.runtime.outbox.sending import Outbox
from bot.runtime.outbox.working import WorkingSign
from bot.runtime.problems import Problems
from bot.runtime.processor import HoldsBack, InboxProcessor
from bot.runtime.store.connection import check_durable, connect
from bot.runtime.sweep import Sweep
from bot.runtime.task_queue import TaskQueue
from bot.runtime.webhooks import WebhookSender
from bot.runtime.weekly import WeeklyPost
from bot.runtime.worker import Job, Worker
from graph.checkpoints.choice import open_saver
from graph.checkpoints.saver import Saver
from graph.llm.model import JOBS
from handover.storage.people import People
from handover.storage.store import TicketStore
from handover.views.overview import Overview
from tools.calls.breaker import Breaker
from tools.knowledge.saved.library import KnowledgeWithSaved
from tools.knowledge.saved.store import SavedAnswers
from tools.orders.access import SHOP
from tools.trackers.settings import open_tracker
from tools.trackers.tracker import TRACKER, Tracker


@dataclass(frozen=True, kw_only=True)
class Baton(Services):
    """The clients that both halves share. `routes` and `worker` build the halves on them."""

    settings: Settings
    config: Config
    queue: TaskQueue
    saver: Saver
    backend: Backend | None
    tracker: Tracker | None
    adapters: dict[str, Adapter] = field(default_factory=dict)

    @cached_property
    def outbox(self) -> Outbox:
        senders = {name: adapter.sender for name, adapter in self.adapters.items()}
        platforms = Platforms(senders, staff_places(self.settings, self.config) or [NO_CHANNEL])
        return Outbox(
            self.redis,
            platforms,
            self.tickets,
            self.people,
            self.problems,
            self.clock,
            self.say,
            self.wake,
            self.is_fed,
        )

    def is_fed(self, conversation: str) -> bool:
        return API.is_on(self.settings) or is_api_conversation(conversation)

    @property
    def breakers(self) -> list[Breaker]:
        systems = map(self.config.system_of, self.config.plugins.requests)
        names = dict.fromkeys((SHOP, *JOBS, *systems, *([TRACKER] if self.tracker else ())))
        return [Breaker(self.redis, self.clock, name) for name in names]

    def routes(self) -> list[APIRouter]:
        return [adapter.routes() for adapter in self.adapters.values()]

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            for adapter in self.adapters.values():
                await stack.enter_async_context(adapter.listening())
            yield

    @asynccontextmanager
    async def worker(self, models: Models) -> AsyncIterator[None]:
        redis, inbox, clock, config = self.redis, self.inbox, self.clock, self.config
        zone = ZoneInfo(config.hours.zone)
        weekly = WeeklyPost(redis, inbox, clock, config.report, zone, self.say, models.embedder)
        jobs: list[Job] = [weekly, LostCards(redis, self.tickets, inbox, self.team, self.say)]
        jobs.append(FigurePacking(redis, clock))
        sweep = Sweep(redis, inbox, self.queue, self.breakers, clock)
        lease = timedelta(seconds=config.worker.lease_seconds)
        knowledge = KnowledgeWithSaved(models.knowledge, self.saved, models.embedder)
        models = replace(models, knowledge=knowledge)
        async with AsyncExitStack() as stack:
            await stack.enter_async_context(in_background(_index_ahead(knowledge)))
            jobs += await self._connections(stack)
            tasks = (adapter.working(lease) for adapter in self.adapters.values())
            holds = [hold for each in tasks if (hold := await stack.enter_async_context(each))]

            async def holds_back(conversation: str) -> bool:
                return any([await hold(conversation) for hold in holds])

            processor = self.processor(models, holds_back if holds else None)
            worker = Worker(self.queue, processor, sweep, jobs, config.worker, self.process_state)
            await stack.enter_async_context(worker.running())
            yield

    async def _connections(self, stack: AsyncExitStack) -> list[Job]:
        """Opens what only a worker talks to, and gives the jobs that go with it."""
        config, jobs = self.config, list[Job]()
        check_mcp(config)
        for server in config.mcp_servers:
            await stack.enter_async_context(server.running(self.redis))
        if self.tracker:
            every = timedelta(seconds=config.tracker.poll_seconds)
            jobs.append(IssueWatch(self.redis, self.inbox, self.tracker, self.problems, every))
        if url := self.settings.baton_webhook_url.get_secret_value():
            http = await stack.enter_async_context(httpx.AsyncClient(timeout=None))
            secrets = self.settings.webhook_secrets
            jobs.append(WebhookSender(self.redis, http, url, secrets, config.webhooks, self.clock))
        return jobs

    def processor(self, models: Models, holds_back: HoldsBack | None = None) -> InboxProcessor:
        desk = build_desk(
            models,
            config=self.config,
            team=self.team,
            auto_approve=self.settings.baton_auto_approve,
            redis=self.redis,
            saver=self.saver,
            backend=self.backend,
            tracker=self.tracker,
            people=self.people,
            address=self.address,
            working_sign=WorkingSign(self.outbox.platforms),
            clock=self.clock,
            say=self.say,
        )
        return InboxProcessor(
            self.inbox,
            self.outbox,
            desk,
            self.saver,
            self.people,
            self.problems,
            self.clock,
            self.say,
            self.is_fed,
            is_api_conversation,
            holds_back,
        )


async def _index_ahead(knowledge: KnowledgeWithSaved) -> None:
    """So that the first customer need not wait for it."""
    with suppress(RedisError):
        await knowledge.catch_up()


@asynccontextmanager
async def wire(
    settings: Settings, config: Config, redis_url: str, clock: Clock
) -> AsyncIterator[Baton]:
    say = config.say()
    check_routes(settings, config)
    check_kinds(settings, config)
    async with AsyncExitStack() as stack:
        redis = await stack.enter_async_context(connect(redis_url))
        is_real = settings.has_real_shop or config.plugins.writes
        if is_real and not settings.baton_allow_volatile_redis:
            await check_durable(redis)
        saver = await open_saver(redis, settings.baton_checkpointer)

        queue = await stack.enter_async_context(TaskQueue(redis, redis_url))
        backend = await stack.enter_async_context(open_shop(settings, config, redis, clock))
        tracker = await stack.enter_async_context(open_tracker(settings))
        tickets, problems = TicketStore(redis), Problems(redis, clock)
        directories: dict[str, Directory] = {}  # filled below, since adapters need these services
        directory = CombinedDirectory(directories, staff_places(settings, config) or [NO_CHANNEL])
        people, saved = People(directory, redis), SavedAnswers(redis)
        baton = Baton(
            settings=settings,
            config=config,
            queue=queue,
            saver=saver,
            backend=backend,
            tracker=tracker,
            redis=redis,
            inbox=Inbox(redis, clock, queue.wake, queue.burst),
            tickets=tickets,
            saved=saved,
            people=people,
            overview=Overview(tickets, saved, people, partial(named, redis), config.approvals, say),
            rate=RateLimit(redis, settings.baton_rate_limit),
            problems=problems,
            wake=queue.wake,
            address=directory.address,
            team=config.team(
                backend,
                details_in_channels=settings.baton_details_in_channels,
                has_tracker=tracker is not None,
                sends_webhooks=bool(settings.baton_webhook_url),
            ),
            say=say,
            clock=clock,
        )
        for platform in dict.fromkeys([*turned_on(settings), API]):
            opening = platform.open(settings, channels_on(platform, settings, config), baton)
            baton.adapters[platform.name] = adapter = await stack.enter_async_context(opening)
            directories[platform.name] = adapter.directory
        await tickets.numbers.begin()
        yield baton
