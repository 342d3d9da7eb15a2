"""The guard agent runs only on trouble, and sees that the customer still hears something true."""

import re
from dataclasses import dataclass

from langgraph.runtime import Runtime

from baton.wording import Wording
from graph.conversation.answers import Answers
from graph.conversation.dialogue import REQUESTS
from graph.conversation.state import ConversationState, TurnContext, focus_of, turn_of
from graph.conversation.values import Draft, Fault, Focus, Turn
from graph.understanding import CONFIDENT, Interpreter, Understanding

MOST_SENTENCES = 6


@dataclass(frozen=True)
class GuardAgent:
    interpreter: Interpreter
    answers: Answers
    say: Wording

    async def __call__(
        self, state: ConversationState, runtime: Runtime[TurnContext]
    ) -> ConversationState:
        turn, fault = turn_of(state), Fault.model_validate(state["fault"])
        if fault.kind == "unclear":
            whole = Understanding.model_validate(state["understanding"])
            if clearer := await self._rephrase(turn.text, whole):
                understood = clearer.model_dump(mode="json")
                return ConversationState(understanding=understood, fault=None, path=["guard"])
            draft = await self._unclear(turn, focus_of(state, runtime.context.customer))
        elif fault.kind == "unavailable":
            draft = await self._unavailable(turn, runtime.context.ticket_id)
        else:
            draft = Draft(needs_person="fault")
        return ConversationState(draft=draft.model_dump(mode="json"), path=["guard"])

    async def _rephrase(self, text: str, whole: Understanding) -> Understanding | None:
        """A request that is lost in a long message is often plain in its own sentence."""
        sentences = [part for part in re.split(r"(?<=[.!?])\s+|\n+", text) if part.strip()]
        if len(sentences) < 2:
            return None
        parts = [await self.interpreter.understand(part) for part in sentences[-MOST_SENTENCES:]]
        requests = [p for p in parts if p.intent in REQUESTS and p.confidence >= CONFIDENT]
        if not requests:
            return None
        best = max(requests, key=lambda part: part.confidence)
        return whole.model_copy(update={"intent": best.intent, "confidence": best.confidence})

    async def _unclear(self, turn: Turn, focus: Focus) -> Draft:
        if cited := await self.answers.cited(turn.text):
            return cited
        note = self.say("tried.unclear")
        if turn.confirming:
            text = self.say("reply.still_unconfirmed")
            return Draft(text=text, repeats_confirmation=True, miss=True, note=note)
        if focus.errand and focus.errand.missing:
            again = self.say(f"ask.again_{focus.errand.missing}")
            return Draft(text=again, choices=focus.errand.choices, asks=True, miss=True, note=note)
        return await self.answers.missed(turn.text, "unclear")

    async def _unavailable(self, turn: Turn, ticket_id: str) -> Draft:
        notice = self.say("reply.shop_down", ticket=ticket_id)
        draft = await self.answers.cited(turn.text) or Draft()
        text = self.say("reply.meanwhile", notice=notice, passage=draft.text)
        return draft.model_copy(
            update={"text": text if draft.text else notice, "note": self.say("tried.shop_down")}
        )
