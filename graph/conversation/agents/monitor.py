"""The monitor never speaks. It decides whether a draft is sent, rewritten or handed over."""

from dataclasses import dataclass
from time import monotonic

from langgraph.runtime import Runtime

from graph.conversation.budget import Budget
from graph.conversation.claims import unbacked_claims
from graph.conversation.state import (
    ConversationState,
    TurnContext,
    draft_of,
    fault_of,
    reading_of,
    remembered,
    turn_of,
)
from graph.dialogue.values import Draft, HandoverReason, Utterance

CIRCLES = 3


@dataclass(frozen=True)
class MonitorAgent:
    budget: Budget

    async def __call__(
        self, state: ConversationState, runtime: Runtime[TurnContext]
    ) -> ConversationState:
        draft = draft_of(state)
        misses = state.get("misses", 0) + 1 if draft.miss else 0
        unbacked = unbacked_claims(draft, runtime.context.ticket_id, _given(state))
        objection = f"no tool result holds {', '.join(unbacked)}" if unbacked else None
        reason = self._reason(state, runtime.context, misses)
        if objection and (not reason or is_sent_with_handover(draft, reason)):
            if not state.get("objection") and not fault_of(state):
                return ConversationState(verdict="rewrite", objection=objection, path=["monitor"])
            reason = "failed_draft"
        verdict = ConversationState(verdict="send", misses=misses, path=["monitor"])
        if reason:
            verdict |= ConversationState(
                verdict="hand_over", reason=reason, objection=objection, misses=0
            )
        if reason and not is_sent_with_handover(draft, reason):
            return verdict
        # A model reads these messages again for whoever writes next in the thread.
        said = [remembered(Utterance(role="bot", text=draft.public_text))] if draft.text else []
        focus = {runtime.context.customer.id: moved} if (moved := state["next_focus"]) else {}
        return verdict | ConversationState(messages=said, focus=focus)

    def _reason(
        self, state: ConversationState, context: TurnContext, misses: int
    ) -> HandoverReason | None:
        draft, reading = draft_of(state), reading_of(state)
        understanding = reading.understanding if reading and not draft.silent else None
        if draft.needs_person in ("asked", "fault"):
            return draft.needs_person
        if not draft.needs_person and (misses >= CIRCLES or _is_repeating(state, draft)):
            return "circles"
        if len(state["path"]) >= self.budget.steps:
            return "budget"
        if monotonic() - context.started > self.budget.seconds:
            return "budget"
        # These still hold after a hand-back, so staff would get the same ticket again and again.
        spent = turn_of(state).tokens_spent + sum(state["tokens"].values())
        standing: list[HandoverReason | None] = [
            "urgent"
            if "urgent" in (draft.priority, understanding and understanding.priority)
            else None,
            "angry" if understanding and understanding.sentiment == "angry" else None,
            "budget" if spent > self.budget.tokens else None,
        ]
        handled = turn_of(state).handled_reasons
        return next(
            (reason for reason in standing if reason and reason not in handled), draft.needs_person
        )


def is_sent_with_handover(draft: Draft, reason: HandoverReason) -> bool:
    """A draft that was written to go with a handover is sent. Any other is left for staff."""
    return draft.needs_person is not None and reason in (draft.needs_person, "urgent", "angry")


def _given(state: ConversationState) -> str:
    """The customer's own words, and today's date."""
    turn, earlier = turn_of(state), state.get("messages", [])
    said = (line["text"] for line in earlier if line["role"] == "customer")
    return "\n".join([*said, turn.text, str(turn.today or "")])


def _is_repeating(state: ConversationState, draft: Draft) -> bool:
    """The customer has said the same thing three times, and would get the same reply again."""
    reply = remembered(Utterance(role="bot", text=draft.public_text))
    lines = [*state.get("messages", []), reply][-2 * CIRCLES :]
    spoken = [(line["role"], line["text"].lower().strip(" ?!.")) for line in lines]
    return bool(draft.text) and spoken == spoken[-2:] * CIRCLES and spoken[-2][0] == "customer"
