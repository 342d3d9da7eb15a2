"""The intent agent: what the customer wants, with slots, priority, sentiment and confidence."""

from dataclasses import dataclass

from langchain_core.messages.utils import count_tokens_approximately
from langgraph.runtime import Runtime

from baton.wording import clip
from graph.conversation.dialogue import catch_up, in_context
from graph.conversation.state import ConversationState, TurnContext, focus_of, turn_of
from graph.conversation.values import Fault, Said
from graph.understanding import CONFIDENT, Interpreter

REMEMBERED_LENGTH = 400


@dataclass(frozen=True)
class IntentAgent:
    interpreter: Interpreter

    async def __call__(
        self, state: ConversationState, runtime: Runtime[TurnContext]
    ) -> ConversationState:
        turn, customer = turn_of(state), runtime.context.customer
        focus = catch_up(focus_of(state, customer), turn.meanwhile)
        heard = list(turn.meanwhile)
        understanding = turn.understanding
        if understanding is None:
            heard.append(Said(role="customer", text=turn.text))
            read = await self.interpreter.understand(turn.text)
            understanding = in_context(read, turn.text, focus, is_open=turn.has_open_request)
        if named := understanding.slots.order_ids:
            focus = focus.model_copy(update={"order_id": named[-1]})
        unclear = understanding.confidence < CONFIDENT
        return ConversationState(
            understanding=understanding.model_dump(mode="json"),
            fault=Fault(kind="unclear").model_dump() if unclear else None,
            focus={customer.id: focus.model_dump(mode="json")},
            messages=[remembered(said) for said in heard],
            tokens=count_tokens_approximately([turn.text]),
            path=["intent"],
        )


def remembered(said: Said) -> dict[str, str]:
    return {"role": said.role, "text": clip(said.text, REMEMBERED_LENGTH)}
