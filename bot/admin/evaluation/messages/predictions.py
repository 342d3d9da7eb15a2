"""What the bot would make of a message, by the conversation graph itself, with no back end."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, cast

from baton.clock import Clock
from baton.errors import NotFound
from baton.orders import EVERYTHING, Order
from baton.people import Person
from baton.wording import Wording
from bot.admin.evaluation.cases import EarlierTurn
from bot.admin.offline_kinds import offline_kinds
from bot.app.models import Models
from bot.config.baton_toml import Config
from graph.conversation.agents.business import BusinessAgent
from graph.conversation.agents.guard import GuardAgent
from graph.conversation.agents.intent import IntentAgent
from graph.conversation.agents.monitor import MonitorAgent, is_sent_with_handover
from graph.conversation.graph import build_graph
from graph.conversation.scenes import Scenes
from graph.conversation.state import (
    ConversationState,
    TurnContext,
    draft_of,
    fault_of,
    focus_of,
    reading_of,
    remembered,
)
from graph.dialogue.answers import Answers
from graph.dialogue.moves import Ask, Chat, Give, NotForBot, NotHelped, Reading, Start, WantPerson
from graph.dialogue.values import Focus, Turn, Utterance
from graph.reading.local import LocalReader
from graph.requests.registry import Registry
from graph.thread import Graph
from graph.understanding import CONFIDENT
from tools.actions.ledger import Ledger
from tools.knowledge import Knowledge
from tools.orders.access import Orders

SOURCES = 5
CUSTOMER = Person(id="customer", name="Customer", email="customer@example.com")


@dataclass(frozen=True)
class Prediction:
    intent: str
    confidence: float
    sources: list[str]
    answered: bool

    @property
    def is_sure(self) -> bool:
        return self.confidence >= CONFIDENT

    def as_row(self) -> dict[str, object]:
        return {"intent": self.intent, "sources": self.sources, "answered": self.answered}


class _NoOrders(Orders):
    """A shop that can do everything, for a customer who has bought nothing."""

    def __init__(self) -> None:
        self.can = EVERYTHING

    async def one(self, customer: Person, order_id: str) -> Order:
        raise NotFound(order_id)

    async def all(self, customer: Person) -> list[Order]:
        return []


@dataclass(frozen=True)
class Predictor:
    graph: Graph
    kinds: Registry
    knowledge: Knowledge
    say: Wording

    @classmethod
    def of(cls, models: Models, config: Config, *, has_shop: bool) -> Self:
        kinds = offline_kinds(config, has_shop=has_shop)
        orders = _NoOrders() if has_shop else None
        no_ledger = cast(Ledger, None)  # it is read only for an order
        scenes = Scenes(Answers(models.knowledge), orders, no_ledger, Clock())
        interpreter = models.interpreter.for_desk(has_shop=has_shop)
        graph = build_graph(
            IntentAgent(scenes, LocalReader(interpreter, kinds)),
            BusinessAgent(scenes, kinds),
            GuardAgent(scenes, kinds),
            MonitorAgent(config.budget),
        )
        return cls(graph, kinds, models.knowledge, config.say())

    async def predict(self, text: str, history: Sequence[EarlierTurn] = ()) -> Prediction:
        focus = Focus()
        for index, earlier in enumerate(history):
            if earlier.role == "customer":
                state = await self._turn(earlier.text, history[:index], focus)
                # The customer got the history's reply, and so has not read this one's passage.
                focus = focus_of(state, CUSTOMER).but(passage="")
        state = await self._turn(text, history, focus)
        if (reading := reading_of(state)) is None:
            return Prediction("out_of_scope", 0.0, [], False)
        questions = [move for move in reading.moves if isinstance(move, Ask)]
        questions += [Ask(question=m.text) for m in reading.moves if isinstance(m, Start)]
        sent = _article_sent(state)
        asked = questions[0] if questions else Ask(question=text)
        found = await self.knowledge.search(asked.question, SOURCES, earlier=asked.earlier)
        sources = [*dict.fromkeys([*sent, *(passage.article_id for passage in found)])]
        intent = self._intent(reading) or ("question" if sent else "out_of_scope")
        return Prediction(intent, reading.understanding.confidence, sources[:SOURCES], bool(sent))

    async def _turn(
        self, text: str, history: Sequence[EarlierTurn], focus: Focus
    ) -> ConversationState:
        given = ConversationState(
            turn=Turn(text=text).model_dump(mode="json"),
            messages=[remembered(Utterance(role=said.role, text=said.text)) for said in history],
            focus={CUSTOMER.id: focus.model_dump(mode="json")},
            reading=None,
            next_focus=None,
            reason=None,
            local_only=True,
        )
        context = TurnContext(CUSTOMER, "T-1", self.say)
        return cast(ConversationState, await self.graph.ainvoke(given, context=context))

    def _intent(self, reading: Reading) -> str | None:
        """The kind of request that the bot acts on. None where it only guesses."""
        read = reading.understanding
        match next(iter(reading.moves), None):
            case NotHelped():
                return "complaint"
            case Chat() | NotForBot():
                return "smalltalk"
            case _ if read.confidence < CONFIDENT:
                return None
            case Start(intent=intent) | Give(intent=intent):
                return intent if intent in self.kinds else None
            case WantPerson(reason="asked"):
                return "talk_to_human"
            case Ask():
                return "out_of_scope" if read.intent == "out_of_scope" else "question"
            case WantPerson():
                return None
            case _:
                return read.intent if read.intent in self.kinds else None


def _article_sent(state: ConversationState) -> Sequence[str]:
    draft, reason = draft_of(state), state["reason"]
    is_withheld = fault_of(state) or (reason and not is_sent_with_handover(draft, reason))
    return () if is_withheld else draft.articles[:1]
