"""Puts the agents, the graphs and the desk together, from clients that it is given."""

from collections.abc import Callable
from functools import cache, partial

from redis.asyncio import Redis

from baton.clock import Clock
from baton.orders import Backend
from baton.wording import Wording
from bot.app.models import Models
from bot.config.baton_toml import Config
from bot.runtime.outbox.named import named
from graph.action.graph import ActionGraph
from graph.action.nodes import ActionNodes
from graph.checkpoints.saver import Saver
from graph.conversation.agents.business import BusinessAgent
from graph.conversation.agents.guard import GuardAgent
from graph.conversation.agents.intent import IntentAgent
from graph.conversation.agents.monitor import MonitorAgent
from graph.conversation.graph import ConversationGraph, build_graph
from graph.conversation.scenes import Scenes
from graph.dialogue.answers import Answers
from graph.llm import prompts
from graph.llm.client import ChatModel
from graph.llm.model import Model
from graph.llm.reading import LlmReader
from graph.llm.summary import Summariser
from graph.llm.writing import LlmWriter
from graph.reading.local import LocalReader
from graph.requests.own import OwnRequest
from graph.requests.registry import Registry
from graph.requests.topic import Topic
from graph.thread import GRAPH_VERSION
from handover.approvals.proposals import Proposals
from handover.conversation.handing_over import TurnHandover
from handover.conversation.shadow import ShadowMode
from handover.conversation.short_answers import ShortAnswers
from handover.conversation.turns import TurnRunner, WorkingSign
from handover.desk import Desk
from handover.handlers.answer_upkeep import AnswerUpkeep
from handover.handlers.approval_buttons import ApprovalButtons
from handover.handlers.buttons import ButtonRouter
from handover.handlers.corrections import StaffCorrections
from handover.handlers.customer_messages import CustomerMessages
from handover.handlers.edited_requests import EditedRequests
from handover.handlers.feedback_buttons import FeedbackButtons
from handover.handlers.handover_buttons import HandoverButtons
from handover.handlers.issue_commands import IssueCommands
from handover.handlers.messages import MessageRouter
from handover.handlers.opening import Opening
from handover.handlers.operator_commands import OperatorCommands
from handover.handlers.raised_tickets import RaisedTickets
from handover.handlers.related_tickets import RelatedTickets
from handover.handlers.revisions import RevisionHandler
from handover.handlers.staff_requests import StaffRequests
from handover.handlers.timers import TimerHandler
from handover.model.options import TeamOptions
from handover.model.places import Place
from handover.staff.card_facts import CardFacts
from handover.staff.filing import IssueFiling
from handover.staff.issues import IssueLinks
from handover.staff.saving import AnswerSaving
from handover.staff.takeover import Takeover
from handover.storage.people import People
from handover.storage.store import TicketStore
from handover.views.status import StatusAnswers
from tools.actions.autonomy import Autonomy
from tools.actions.gate import Gate
from tools.actions.ledger import Ledger
from tools.calls.breaker import Breaker
from tools.calls.dependency import Dependency
from tools.knowledge.saved.store import SavedAnswers
from tools.orders.access import SHOP, Orders
from tools.orders.actions import ORDER_ACTIONS, ORDER_KINDS
from tools.orders.sample import SampleShop
from tools.plugins.actions import ActionRegistry, PluginAction
from tools.trackers.tracker import TRACKER, Tracker


def build_desk(
    models: Models,
    *,
    config: Config,
    team: TeamOptions,
    auto_approve: bool | None,
    redis: Redis,
    saver: Saver,
    backend: Backend | None,
    tracker: Tracker | None = None,
    people: People,
    address: Callable[[Place], str | None] = lambda place: None,
    working_sign: WorkingSign | None = None,
    clock: Clock,
    say: Wording,
) -> Desk:
    @cache
    def dependency(name: str) -> Dependency:
        return Dependency(Breaker(redis, clock, name), config.call_options(name))

    ledger, tickets = Ledger(redis, clock), TicketStore(redis)
    actions, plugins = ActionRegistry(), config.plugins
    orders = Orders(backend, dependency(SHOP)) if backend else None
    if backend and orders:
        possible = (action for action in ORDER_ACTIONS if action.kind in backend.can)
        actions |= {a.kind: a(orders, backend, config.policy, say) for a in possible}
    actions |= {
        k: PluginAction(k, own, dependency(config.system_of(k)), say, orders)
        for k, own in plugins.actions.items()
    }
    # Unless the team says otherwise, only the sample shop does without staff.
    by_default = ORDER_KINDS if isinstance(backend, SampleShop) and auto_approve is None else ()
    autonomy = Autonomy(frozenset(actions if auto_approve else by_default), config.policy.daily_cap)

    def guarded(chat: ChatModel | None) -> Model | None:
        breaker = partial(Breaker, redis, clock)
        return Model(chat, config.llm.timeout_seconds, breaker) if chat else None

    llm, light = guarded(models.chat), guarded(models.light_chat)
    own = {
        name: OwnRequest(name, plugin, dependency(config.system_of(name)))
        for name, plugin in plugins.requests.items()
    }
    topics = [Topic(name, options) for name, options in config.topics.items()]
    kinds = Registry(backend.can if backend else None, [*own.values(), *topics])
    interpreter = models.interpreter.for_desk(has_shop=backend is not None)
    scenes = Scenes(Answers(models.knowledge), orders, ledger, clock)
    reader = LlmReader(light, kinds) if light else None
    writer = LlmWriter(llm, kinds, config.llm.calls) if llm else None
    agents = build_graph(
        IntentAgent(scenes, LocalReader(interpreter, kinds), reader, config.budget.tokens),
        BusinessAgent(scenes, kinds, writer),
        GuardAgent(scenes, kinds),
        MonitorAgent(config.budget),
    )
    conversation = ConversationGraph(agents, saver)
    gate = Gate(actions, ledger, autonomy)
    action = ActionGraph(ActionNodes(actions, dependency, gate, ledger, clock), saver)
    versions = {
        "graph": GRAPH_VERSION,
        "wording": say.version,
        "policy": config.policy.version,
        "model": interpreter.version,
    } | ({"llm": llm.name, "prompts": prompts.VERSION} if llm else {})

    proposals, status = Proposals(action, versions), StatusAnswers(tickets)
    takeover = Takeover(conversation, proposals, tickets, Summariser(llm) if llm else None)
    handing_over = TurnHandover(takeover, proposals)
    turns = TurnRunner(
        conversation,
        proposals,
        takeover,
        handing_over,
        status,
        versions,
        working_sign if llm or light else None,
    )
    customer_messages = CustomerMessages(turns, ShortAnswers(proposals), takeover, interpreter)
    shadow = ShadowMode(turns, takeover, proposals, status)
    corrections = StaffCorrections(
        turns, takeover, shadow, proposals, conversation, interpreter, tickets
    )
    edits = EditedRequests(proposals, turns, shadow, interpreter)
    related, requests = RelatedTickets(takeover, tickets), StaffRequests(proposals, own, orders)

    async def card_address(conversation: str, card: str) -> str | None:
        place = await named(redis, conversation, card)
        return address(place) if place else None

    issues = IssueCommands()
    if tracker:
        filing = IssueFiling(tracker, dependency(TRACKER), tickets, card_address, clock)
        issues = IssueCommands(filing, IssueLinks(tracker, dependency(TRACKER), takeover))
    on_cards = [own[name] for name in config.desk.card_lookups]
    facts = CardFacts(on_cards, tracker.scope if tracker else None, models.embedder, redis)
    handover_buttons = HandoverButtons(takeover, proposals, corrections, requests, related, issues)
    saved = SavedAnswers(redis)
    saving, feedback = AnswerSaving(tickets, saved), FeedbackButtons(takeover, tickets)
    return Desk(
        messages=MessageRouter(customer_messages, takeover, shadow, related, interpreter, issues),
        revisions=RevisionHandler(tickets, conversation, takeover, edits, interpreter),
        buttons=ButtonRouter(
            turns,
            proposals,
            takeover,
            ApprovalButtons(proposals),
            handover_buttons,
            feedback,
            saving,
        ),
        commands=OperatorCommands(takeover, proposals),
        timers=TimerHandler(turns, proposals, takeover, issues),
        opening=Opening(tickets, people),
        raised=RaisedTickets(turns, takeover, tickets),
        related=related,
        issues=issues,
        facts=facts,
        corrections=corrections,
        proposals=proposals,
        takeover=takeover,
        saving=saving,
        upkeep=AnswerUpkeep(saved, people, clock, say),
        store=tickets,
        people=people,
        team=team,
        clock=clock,
        say=say,
    )
