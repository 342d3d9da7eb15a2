"""A customer's message: answered by the desk, passed to staff, or given to the graph."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from baton.people import Person
from baton.wording import clip
from graph.conversation.graph import ConversationGraph, TurnResult
from graph.conversation.state import TurnContext
from graph.conversation.values import Draft, Said, Turn
from graph.understanding import (
    CONFIDENT,
    Interpreter,
    Understanding,
    is_withdrawal,
    read_answer,
)
from handover.cards import QUOTED, button
from handover.messages import Button, Content
from handover.options import DeskOptions
from handover.proposals import Proposals
from handover.schedule import after_pause
from handover.status import StatusAnswers
from handover.takeover import Takeover
from handover.ticket import DETAIL, OFFER, Parked
from handover.work import Work

PARKED_KEPT = 10
# After a change of subject, "ok" or a thumb may be about the new subject. These cannot.
_PLAIN_YES = re.compile(r"\b(yes|yeah|yep|confirm\w*|go ahead|do it|proceed)\b", re.IGNORECASE)
_NAMES_A_REQUEST = re.compile(r"refund|return|cancel|address|request|keep", re.IGNORECASE)


@dataclass(frozen=True)
class Turns:
    graph: ConversationGraph
    interpreter: Interpreter
    proposals: Proposals
    takeover: Takeover
    status: StatusAnswers
    options: DeskOptions
    versions: Mapping[str, str]

    async def hear(self, work: Work, person: Person, text: str) -> None:
        ticket = work.ticket
        if handover := ticket.handover:
            self.takeover.hear(work, "customer", person, text)
            handover.needs_reply |= not await self._while_handed_over(work, person, text)
            return
        work.record("customer", person, text)
        if len(text) > self.options.message_characters:
            limit = f"{self.options.message_characters:,}"
            self.offer_person(work, person, work.say("reply.too_long", limit=limit))
        elif await self._settles_a_question(work, person, text):
            work.keep_for_graph(Said(role="customer", text=text))
        else:
            await self.take_turn(work, person, text)

    async def ask_for_person(self, work: Work, person: Person, text: str) -> None:
        await self.take_turn(
            work, person, text, Understanding(intent="talk_to_human", confidence=1.0)
        )

    async def take_turn(
        self, work: Work, person: Person, text: str, understanding: Understanding | None = None
    ) -> None:
        await self.act_on(work, person, text, await self.run(work, person, text, understanding))

    async def run(
        self, work: Work, person: Person, text: str, understanding: Understanding | None
    ) -> TurnResult:
        ticket = work.ticket
        turn = Turn(
            text=text,
            understanding=understanding,
            meanwhile=tuple(ticket.unheard),
            has_open_request=ticket.latest(person, "confirming", "approving") is not None,
            confirming=ticket.latest(person, "confirming") is not None,
            excused=tuple(ticket.excused),
        )
        ticket.unheard = []
        context = TurnContext(person, ticket.id)
        return await self.graph.take_turn(work.fence, work.event_id, turn, context)

    async def act_on(self, work: Work, person: Person, text: str, result: TurnResult) -> None:
        ticket, draft, understood = work.ticket, result.draft, result.understanding
        self._take_notes(work, text, result)
        ticket.asked.pop(person.id, None)
        courtesy = understood.courtesy if understood and understood.intent == "smalltalk" else None
        if courtesy not in ("thanks", "goodbye", "ack"):
            ticket.resolved_at = None
        elif courtesy != "ack" and ticket.status == "open" and not ticket.resolved_at:
            ticket.resolved_at = work.now

        if reason := result.hand_over:
            fault = result.objection or (result.fault.cause if result.fault else None)
            worth_sending = not (draft.miss or draft.needs_person or result.fault)
            withheld = _as_text(draft) if worth_sending else None
            key = reason if work.say.has(f"handed_over.{reason}") else "default"
            work.notify(Content(text=work.say(f"handed_over.{key}", ticket=ticket.id)))
            await self.takeover.hand_over(work, reason, fault=fault or None, draft=withheld)
        elif draft.proposal:
            await self.proposals.start(work, person, draft.proposal, text)
        elif draft.about_tickets:
            named = understood.slots.ticket_id if understood else None
            work.notify(Content(text=await self.status.in_words(person, named, ticket)))
        else:
            self._reply(work, person, draft)
            if understood and result.fault and result.fault.kind == "unavailable":
                self._park(work, person, text, understood, result.fault.retry_after)

    async def _settles_a_question(self, work: Work, person: Person, text: str) -> bool:
        """Take a plain yes, no or "never mind" as the answer to what the bot last asked."""
        ticket, answer, withdraws = work.ticket, read_answer(text), is_withdrawal(text)
        asked, confirming = ticket.asked.get(person.id), ticket.latest(person, "confirming")
        lets_go = answer == "no" or (withdraws and not _NAMES_A_REQUEST.search(text))
        still_plainly_yes = asked is None and _PLAIN_YES.search(text)
        if answer == "yes" and asked == OFFER:
            await self.ask_for_person(work, person, text)
        elif lets_go and asked in (OFFER, DETAIL):
            self._drop_it(work, person)
        elif confirming and (answer == "no" or withdraws):
            await self.proposals.decide(work, confirming, "decline", person)
        elif confirming and answer and (asked == confirming.id or still_plainly_yes):
            await self.proposals.confirm(work, confirming)
        elif withdraws:
            await self._withdraw(work, person)
        else:
            return False
        return True

    async def _withdraw(self, work: Work, person: Person) -> None:
        ticket = work.ticket
        ticket.asked.pop(person.id, None)
        waiting = ticket.latest(person, "approving", "delayed")
        if person.id in ticket.withdrawn_ahead:
            ticket.withdrawn_ahead.remove(person.id)
            work.notify(Content(text=work.say("outcome.already_withdrawn")))
        elif not waiting and any(parked.customer.id == person.id for parked in ticket.parked):
            ticket.parked = [p for p in ticket.parked if p.customer.id != person.id]
            self._drop_it(work, person)
        else:
            await self.proposals.withdraw(work, waiting or ticket.latest(person))

    async def _while_handed_over(self, work: Work, person: Person, text: str) -> bool:
        """Say whether the desk itself has dealt with the message."""
        ticket = work.ticket
        if len(text) > self.options.message_characters:
            return False
        # Said to a person, "never mind" may mean anything.
        withdraws = is_withdrawal(text) and (not ticket.owner or _NAMES_A_REQUEST.search(text))
        waiting = ticket.latest(person, "approving", "delayed")
        if withdraws and (waiting or person.id in ticket.withdrawn_ahead):
            await self._withdraw(work, person)
            return True
        if ticket.owner:
            return False
        read = await self.interpreter.understand(text)
        if read.intent == "ticket_status" and read.confidence >= CONFIDENT:
            answer = await self.status.in_words(person, read.slots.ticket_id, ticket)
            work.notify(Content(text=answer))
            return True
        return False

    def _reply(self, work: Work, person: Person, draft: Draft) -> None:
        say, ticket = work.say, work.ticket
        buttons = [
            Button(verb="choose", item=c.order_id, label=say("button.choose", order=c.order_id))
            for c in draft.choices
        ]
        if not draft.closes:
            buttons.append(button("talk_to_human", say))
        work.reply(Content(text=draft.text, link=draft.link, buttons=tuple(buttons)))
        if draft.offers_person:
            ticket.asked[person.id] = OFFER
        elif draft.asks:
            ticket.asked[person.id] = DETAIL
        elif draft.repeats_confirmation and (confirming := ticket.latest(person, "confirming")):
            ticket.asked[person.id] = confirming.id

    def offer_person(self, work: Work, person: Person, text: str) -> None:
        self._reply(work, person, Draft(text=text, offers_person=True))

    def _drop_it(self, work: Work, person: Person) -> None:
        work.ticket.asked.pop(person.id, None)
        work.reply(Content(text=work.say("reply.dropped")))

    def _park(
        self, work: Work, person: Person, text: str, read: Understanding, retry_after: float | None
    ) -> None:
        ticket = work.ticket
        waiting = [
            (p.customer.id, p.understanding.intent, p.understanding.slots) for p in ticket.parked
        ]
        if (person.id, read.intent, read.slots) not in waiting:
            check_at = after_pause(work.now, work.now, 0, retry_after)
            parked = Parked(
                customer=person, text=text, understanding=read, since=work.now, check_at=check_at
            )
            ticket.parked = [*ticket.parked, parked][-PARKED_KEPT:]

    def _take_notes(self, work: Work, text: str, result: TurnResult) -> None:
        """Keep the audit trail, and the snapshot that a card would show."""
        ticket, draft, understood = work.ticket, result.draft, result.understanding
        work.tried(draft.note)
        ticket.order = draft.order or ticket.order
        if understood:
            ticket.raise_priority(understood.priority)
            if understood.category != "other":
                ticket.category = understood.category
            if understood.intent not in ("talk_to_human", "smalltalk"):
                earlier = ticket.understanding
                if not (earlier and earlier.intent == understood.intent and understood.continues):
                    ticket.request = clip(text, QUOTED)
                ticket.understanding = understood
                ticket.suggestion = draft.for_staff
            elif ticket.understanding is None:
                ticket.understanding = understood
            elif understood.sentiment != "neutral":
                mood = {"sentiment": understood.sentiment}
                ticket.understanding = ticket.understanding.model_copy(update=mood)
        work.record(
            "turn",
            text=draft.note,
            intent=understood.intent if understood else None,
            confidence=round(understood.confidence, 2) if understood else None,
            path=result.path,
            fault=(result.fault.cause or result.fault.kind) if result.fault else None,
            versions=dict(self.versions),
        )


def _as_text(draft: Draft) -> str | None:
    return (f"{draft.text}\n{draft.link.url}" if draft.link else draft.text) or None
