"""Puts the agents, the graphs and the desk together, from clients that it is given."""

from redis.asyncio import Redis

from baton.actions import AnyAction
from baton.clock import Clock
from baton.orders import Backend
from baton.wording import Wording
from bot.llm import ChatModel
from bot.models import Models
from bot.settings import Config
from graph.action.graph import ActionGraph
from graph.action.nodes import ActionNodes
from graph.checkpoints.choice import Saver
from graph.conversation.agents.business import BusinessAgent
from graph.conversation.agents.guard import GuardAgent
from graph.conversation.agents.intent import IntentAgent
from graph.conversation.agents.monitor import MonitorAgent
from graph.conversation.answers import Answers
from graph.conversation.errands import Errands
from graph.conversation.graph import ConversationGraph
from graph.llm import prompts
from graph.llm.drafting import Drafter
from graph.llm.model import MODEL, Model
from graph.llm.reading import Reader
from graph.llm.summary import Summariser
from graph.thread import GRAPH_VERSION
from handover.clicks import Clicks
from handover.decisions import Decisions
from handover.desk import Desk
from handover.handling import Handling
from handover.hearing import Hearing
from handover.mending import Mending
from handover.news import News
from handover.options import TeamOptions
from handover.people import People
from handover.proposals import Proposals
from handover.revisions import Revisions
from handover.shadow import Shadow
from handover.short_answers import ShortAnswers
from handover.status import StatusAnswers
from handover.store import TicketStore
from handover.takeover import Takeover
from handover.timers import Timers
from handover.turns import Turns
from tools.breaker import Breaker
from tools.dependency import CallOptions, Dependency
from tools.gate import Gate
from tools.ledger import Ledger
from tools.orders.access import SHOP, Orders
from tools.orders.actions import ORDER_ACTIONS
from tools.policy import Autonomy


def build_desk(
    models: Models,
    *,
    config: Config,
    team: TeamOptions,
    auto_approve: bool,
    redis: Redis,
    saver: Saver,
    backend: Backend | None,
    people: People,
    clock: Clock,
    say: Wording,
) -> Desk:
    shop = Dependency(Breaker(redis, clock, SHOP), config.shop)
    ledger, tickets = Ledger(redis, clock), TicketStore(redis)
    errands = None
    actions: dict[str, AnyAction] = {}
    if backend:
        orders = Orders(backend, shop)
        errands = Errands(orders, ledger, clock, say)
        actions = {a.kind: a(orders, backend, config.policy, say) for a in ORDER_ACTIONS}

    def guarded(chat: ChatModel | None) -> Model | None:
        seconds = config.llm.timeout_seconds
        calls = CallOptions(timeout_seconds=seconds, settle_seconds=2 * seconds)
        dependency = Dependency(Breaker(redis, clock, MODEL), calls)
        return Model(chat.name, chat.client, dependency) if chat else None

    llm, light, answers = (
        guarded(models.chat),
        guarded(models.light_chat),
        Answers(models.knowledge, say),
    )
    reader = Reader(light) if light else None
    drafter = Drafter(llm, config.llm, errands, answers, say) if llm else None
    conversation = ConversationGraph(
        IntentAgent(models.interpreter, reader),
        BusinessAgent(errands, answers, say, drafter),
        GuardAgent(models.interpreter, answers, say, reader),
        MonitorAgent(config.budget),
        saver,
    )
    gate = Gate(actions, ledger, Autonomy(auto_approve, config.policy.daily_cap))
    action = ActionGraph(ActionNodes(actions, {SHOP: shop}, gate, ledger, clock, say), saver)
    versions = {
        "graph": GRAPH_VERSION,
        "wording": say.version,
        "policy": config.policy.version,
        "model": models.interpreter.version,
    } | ({"llm": llm.name, "prompts": prompts.VERSION} if llm else {})

    proposals = Proposals(action, News(config.desk, versions))
    takeover = Takeover(conversation, proposals, tickets, Summariser(llm) if llm else None)
    turns = Turns(
        graph=conversation,
        interpreter=models.interpreter,
        short_answers=ShortAnswers(proposals),
        proposals=proposals,
        takeover=takeover,
        status=StatusAnswers(tickets, say),
        options=config.desk,
        versions=versions,
    )
    shadow = Shadow(turns, takeover)
    handling = Handling(takeover, Mending(turns, takeover, shadow))
    return Desk(
        hearing=Hearing(turns, takeover, shadow),
        revisions=Revisions(tickets, conversation, takeover),
        clicks=Clicks(turns, proposals, Decisions(proposals), handling),
        timers=Timers(turns, proposals, takeover, config.desk),
        proposals=proposals,
        takeover=takeover,
        store=tickets,
        people=people,
        team=team,
        clock=clock,
        say=say,
    )
