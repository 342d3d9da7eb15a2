"""The business agent: reads orders and knowledge, and drafts a reply or a proposal.

It never writes.
"""

from dataclasses import dataclass

from langgraph.runtime import Runtime

from baton.wording import Wording
from graph.conversation.answers import Answers
from graph.conversation.dialogue import ABOUT_ORDERS
from graph.conversation.errands import Errands
from graph.conversation.state import ConversationState, TurnContext, focus_of, turn_of
from graph.conversation.values import Draft, Errand, HandoverReason, Turn
from graph.understanding import Understanding


@dataclass(frozen=True)
class BusinessAgent:
    errands: Errands | None  # None where no shop is connected
    answers: Answers
    say: Wording

    async def __call__(
        self, state: ConversationState, runtime: Runtime[TurnContext]
    ) -> ConversationState:
        turn, customer = turn_of(state), runtime.context.customer
        understanding = Understanding.model_validate(state["understanding"])
        focus = focus_of(state, customer)
        if understanding.intent not in ABOUT_ORDERS:
            draft = await self._reply(understanding, turn)
        elif self.errands and customer.email:
            errand = Errand(intent=understanding.intent, slots=understanding.slots)
            draft, focus = await self.errands.run(errand, turn.text, customer, focus)
        else:
            draft = self._without_orders("no_email" if self.errands else "no_orders")
        return ConversationState(
            draft=draft.model_dump(mode="json"),
            focus={customer.id: focus.model_dump(mode="json")},
            path=["business"],
        )

    async def _reply(self, understanding: Understanding, turn: Turn) -> Draft:
        say = self.say
        match understanding.intent:
            case "talk_to_human":
                return Draft(needs_person="asked")
            case "ticket_status":
                return Draft(about_tickets=True, note=say("tried.ticket_status"))
            case "smalltalk" if turn.confirming:
                return Draft(text=say("reply.still_unconfirmed"), repeats_confirmation=True)
            case "smalltalk":
                topics = say("reply.topics" if self.errands else "reply.topics_without_shop")
                courtesy = understanding.courtesy or "chat"
                text = say(f"reply.{courtesy}", topics=topics)
                return Draft(text=text, closes=courtesy not in ("greeting", "chat"))
            case "complaint":
                return await self.answers.to_complaint(turn.text)
            case _:
                return await self.answers.to_question(turn.text)

    def _without_orders(self, reason: HandoverReason) -> Draft:
        """The text is used only where staff have handed this very reason back."""
        return Draft(text=self.say(f"reply.{reason}"), offers_person=True, needs_person=reason)
