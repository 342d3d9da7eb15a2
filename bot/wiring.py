"""Makes every client, and passes them in. Nothing else connects to anything."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from pathlib import Path

import aiohttp
import httpx
from docket import Docket
from redis.asyncio import Redis
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

from baton.actions import AnyAction
from baton.clock import Clock
from baton.wording import Wording
from bot.runtime.connection import check_durable, connect
from bot.runtime.drain import Drain
from bot.runtime.inbox import Inbox
from bot.runtime.outbox import Outbox
from bot.runtime.problems import Problems
from bot.runtime.rate import RateLimit
from bot.runtime.sweep import Sweep
from bot.runtime.worker import open_docket, wake, working
from bot.settings import Config, Settings
from bot.slack.api import PLATFORM, TIMEOUT_SECONDS, web_client
from bot.slack.directory import Directory
from bot.slack.interactions import Interactions
from bot.slack.listener import bolt_app
from bot.slack.messages import MessageIntake
from bot.slack.sender import SlackSender
from graph.action.graph import ActionGraph
from graph.action.nodes import ActionNodes
from graph.checkpoints.choice import Saver, open_saver
from graph.conversation.agents.business import BusinessAgent
from graph.conversation.agents.guard import GuardAgent
from graph.conversation.agents.intent import IntentAgent
from graph.conversation.agents.monitor import MonitorAgent
from graph.conversation.answers import Answers
from graph.conversation.errands import Errands
from graph.conversation.graph import ConversationGraph
from graph.thread import GRAPH_VERSION
from graph.understanding import Interpreter
from handover.clicks import Clicks
from handover.desk import Desk
from handover.events import Place
from handover.proposals import Proposals
from handover.status import StatusAnswers
from handover.store import TicketStore
from handover.takeover import Takeover
from handover.timers import Timers
from handover.turns import Turns
from tools.breaker import Breaker
from tools.dependency import Dependency
from tools.embeddings import Embedder
from tools.gate import Gate
from tools.knowledge import Knowledge
from tools.ledger import Ledger
from tools.orders.access import SHOP, Orders
from tools.orders.actions import ORDER_ACTIONS
from tools.orders.api import OrderApi
from tools.orders.order import Backend
from tools.orders.sample import SampleShop
from tools.policy import Autonomy

SAMPLE_HELP = Path(str(files("tools") / "sample_help"))


@dataclass(frozen=True)
class Models:
    """What only a worker loads."""

    interpreter: Interpreter
    knowledge: Knowledge

    @classmethod
    async def load(cls, settings: Settings, config: Config | None = None) -> "Models":
        options = (config or Config.load(settings.baton_config)).understanding

        def blocking() -> Models:
            embedder = Embedder.load()
            sample = SAMPLE_HELP if settings.baton_orders == "demo" else None
            knowledge = Knowledge.load(settings.baton_knowledge or sample, embedder)
            return cls(Interpreter.load(embedder, options), knowledge)

        return await asyncio.to_thread(blocking)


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
            settings.baton_staff_channel,
            say,
        )
        status = StatusAnswers(self.tickets, say)
        interactions = Interactions(
            self.inbox, self.tickets, status, self.directory, self.slack, say
        )
        secret = settings.slack_signing_secret.get_secret_value()
        return bolt_app(self.slack, secret, messages, interactions)

    def worker(self, models: Models) -> AbstractAsyncContextManager[None]:
        breakers = [self._shop().breaker]
        sweep = Sweep(self.redis, self.inbox, partial(wake, self.docket), breakers, self.clock)
        return working(self.docket, self.drain(models), sweep, self.config.worker)

    def drain(self, models: Models) -> Drain:
        desk = self._desk(models, self._shop())
        return Drain(self.redis, self.inbox, self.outbox, desk, self.saver, self.problems)

    def _shop(self) -> Dependency:
        return Dependency(Breaker(self.redis, self.clock, SHOP), self.config.shop)

    def _desk(self, models: Models, shop: Dependency) -> Desk:
        config, clock, say, tickets = self.config, self.clock, self.say, self.tickets
        ledger = Ledger(self.redis, clock)
        errands = None
        actions: dict[str, AnyAction] = {}
        if self.backend:
            orders = Orders(self.backend, shop)
            errands = Errands(orders, ledger, clock, say)
            actions = {a.kind: a(orders, self.backend, config.policy, say) for a in ORDER_ACTIONS}

        answers = Answers(models.knowledge, say)
        conversation = ConversationGraph(
            IntentAgent(models.interpreter),
            BusinessAgent(errands, answers, say),
            GuardAgent(models.interpreter, answers, say),
            MonitorAgent(config.budget),
            self.saver,
        )
        gate = Gate(actions, ledger, Autonomy(self.settings.auto_approve, config.policy.daily_cap))
        nodes = ActionNodes(actions, {SHOP: shop}, gate, ledger, clock, say)
        versions = {
            "graph": GRAPH_VERSION,
            "wording": say.version,
            "policy": config.policy.version,
            "model": models.interpreter.version,
        }

        proposals = Proposals(ActionGraph(nodes, self.saver), config.desk, versions)
        takeover = Takeover(conversation, proposals, tickets)
        status = StatusAnswers(tickets, say)
        turns = Turns(
            conversation, models.interpreter, proposals, takeover, status, config.desk, versions
        )
        return Desk(
            turns=turns,
            clicks=Clicks(turns, proposals, takeover),
            timers=Timers(turns, proposals, takeover, config.desk),
            proposals=proposals,
            takeover=takeover,
            store=tickets,
            people=self.directory,
            options=config.desk,
            clock=clock,
            say=say,
        )


@asynccontextmanager
async def wire(
    settings: Settings, config: Config, redis_url: str, clock: Clock
) -> AsyncIterator[Baton]:
    say = Wording(config.wording)
    async with AsyncExitStack() as stack:
        redis = await stack.enter_async_context(connect(redis_url))
        if settings.has_real_shop and not settings.baton_allow_volatile_redis:
            await check_durable(redis)
        saver = await open_saver(redis, settings.baton_checkpointer)

        session = aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=TIMEOUT_SECONDS))
        await stack.enter_async_context(session)
        token, staff = settings.slack_bot_token.get_secret_value(), settings.baton_staff_channel
        slack = web_client(token, settings.slack_api_url, session)
        directory = await Directory.open(slack, staff, settings.baton_support_channels)

        docket = await stack.enter_async_context(open_docket(redis_url))
        tickets, problems = TicketStore(redis), Problems(redis, clock)
        sender = SlackSender(slack, Place(platform=PLATFORM, channel=staff), say)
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
            backend=await _backend(settings, redis, clock, stack),
            tickets=tickets,
            inbox=Inbox(redis, clock, partial(wake, docket)),
            outbox=Outbox(redis, sender, tickets, problems, clock),
            problems=problems,
        )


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
