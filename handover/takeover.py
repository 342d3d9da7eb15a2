"""Who holds a conversation: handing over, taking over, relaying, handing back and resolving."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from baton.people import Person
from baton.wording import clip
from graph.conversation.graph import ConversationGraph
from graph.conversation.values import HandoverReason, Said
from graph.llm.model import Meter
from graph.llm.summary import Summariser
from handover.cards import DRAFT_LENGTH, QUOTED, handover_card, handover_name
from handover.messages import MESSAGE_LENGTH, Content, Outgoing, Quote, in_pieces
from handover.permissions import NotAllowed
from handover.proposals import Proposals
from handover.store import TicketStore
from handover.ticket import Act, Handover, Reason
from handover.timeline import Entry, transcript
from handover.work import Work

TRANSCRIPT_ENTRIES = 400
QUOTES_IN_A_MESSAGE = 20
STANDING: tuple[HandoverReason, ...] = (
    "angry",
    "urgent",
    "no_email",
    "no_orders",
    "language",
    "budget",
)
NO_SUMMARY = ("budget", "set_aside")  # where another call to the model is the last thing wanted
REMIND_EVERY = timedelta(days=1)


@dataclass(frozen=True)
class Takeover:
    graph: ConversationGraph
    proposals: Proposals
    store: TicketStore
    summariser: Summariser | None

    async def hand_over(
        self,
        work: Work,
        reason: Reason,
        *,
        about: Person | None = None,
        fault: str | None = None,
        draft: str | None = None,
        owner: Person | None = None,
    ) -> Handover:
        """Post the card, with the transcript in its thread. The caller tells the customer."""
        ticket = work.ticket
        if handover := ticket.handover:
            handover.fault = fault or handover.fault
            handover.needs_reply |= reason not in ("escalated", "outage")
            self.show_card(work)
            return handover
        if reason != "set_aside":  # which must not depend on a graph that may be what failed
            await self.proposals.lapse_confirmations(work)
        stored = await self.store.timeline(ticket, TRANSCRIPT_ENTRIES)
        lines = transcript([*stored, *work.changes.entries])
        said = next((line.text for line in reversed(lines) if line.kind == "customer"), "")
        draft = draft or ticket.suggestion
        ticket.handovers += 1
        ticket.handover = handover = Handover(
            number=ticket.handovers,
            reason=reason,
            customer=about or ticket.customer,
            at=work.now,
            told_at=work.now,
            remind_at=work.now + REMIND_EVERY,
            summary=await self._summary(work, lines) if reason not in NO_SUMMARY else None,
            fault=fault and clip(fault, QUOTED),
            draft=draft if draft and len(draft) <= DRAFT_LENGTH else None,
            said=clip(said, QUOTED),
            owner=owner and Act(verb="take_over", by=owner, at=work.now),
        )
        ticket.resolved_at, ticket.asked, ticket.suggestion = None, {}, None
        ticket.raise_priority("high" if reason in ("angry", "escalated") else "normal")
        if reason not in ("outage", "escalated"):
            ticket.parked = []
        work.record("handover", owner, work.say(f"reason.{reason}"), reason=reason, fault=fault)
        self.show_card(work)
        self.relay(work, lines)
        return handover

    async def take_over(self, work: Work, person: Person) -> Handover:
        """Taking over a conversation that someone already holds changes nothing."""
        ticket = work.ticket
        handover = ticket.handover or await self.hand_over(work, "stepped_in", owner=person)
        if handover.owner is None:
            handover.owner = Act(verb="take_over", by=person, at=work.now)
            ticket.parked = []
            work.record("take_over", person)
            self.show_card(work)
        return handover

    async def claim(self, work: Work, person: Person) -> None:
        if owner := work.ticket.owner:
            key = "refusal.already_yours" if owner.id == person.id else "refusal.already_taken"
            raise NotAllowed(work.say(key, name=owner.name, ticket=work.ticket.id))
        handover = await self.take_over(work, person)
        work.note(handover_name(handover), work.say("handover.how_to_reply", name=person.name))

    async def step_in(self, work: Work, person: Person, text: str) -> None:
        """A staff member has answered in the customer's own thread."""
        self.hear(work, "staff", person, text)
        await self.take_over(work, person)

    async def send(self, work: Work, person: Person, text: str, *, echo: bool = True) -> None:
        handover = await self.take_over(work, person)
        work.pass_on(person, text)
        sent = work.say("handover.sent", name=person.name, customer=work.ticket.customer.name)
        if echo:
            self._post_quotes(work, handover, [Quote(heading=sent, text=text)])
        else:
            work.note(handover_name(handover), sent)

    async def send_draft(self, work: Work, person: Person, handover: Handover) -> None:
        if (draft := handover.draft) is None:
            raise NotAllowed(work.say("refusal.draft_sent"))
        handover.draft = None
        if handover.owner:
            self.show_card(work)
        await self.send(work, person, draft)

    def remind(self, work: Work, handover: Handover) -> None:
        handover.remind_at = work.now + REMIND_EVERY
        self.show_card(work)
        reminder = work.say("handover.reminder", name=handover.customer.name, date=handover.at)
        work.note(handover_name(handover), reminder)

    async def hand_back(self, work: Work, person: Person) -> None:
        ticket = work.ticket
        await self.close(work, "hand_back", person)
        work.notify(Content(text=work.say("handover.handed_back", name=person.name)))
        ticket.active_at = work.now

    async def resolve(self, work: Work, person: Person) -> None:
        ticket, say = work.ticket, work.say
        await self.close(work, "resolve", person)
        ticket.resolved_at, ticket.excused = work.now, []
        sentences = [say("handover.resolved", name=person.name, ticket=ticket.id)]
        sentences += [
            say("handover.still_open", request=p.asked_for) for p in ticket.open_proposals[-3:]
        ]
        work.notify(Content(text=say.together(sentences)))

    async def close(
        self, work: Work, how: Literal["hand_back", "resolve"], by: Person | None = None
    ) -> None:
        """Give the conversation back to the bot."""
        ticket = work.ticket
        if (handover := ticket.handover) is None:
            return
        await self.graph.release(work.fence, f"{work.event_id} release", how)
        handover.closed = Act(verb=how, by=by, at=work.now)
        excused = {*ticket.excused, handover.reason}
        if handover.reason == "urgent":
            excused.add("angry")  # the same outburst
        ticket.excused = [reason for reason in STANDING if reason in excused]
        work.record(how, by)
        self.show_card(work)
        ticket.handover, ticket.set_aside = None, []

    def show_card(self, work: Work) -> None:
        if handover := work.ticket.handover:
            work.send(handover_card(work.ticket, handover, work.say.to_staff))

    def relay(self, work: Work, lines: list[Entry]) -> None:
        if handover := work.ticket.handover:
            bot = work.say("label.bot")
            quotes = [Quote(heading=line.by or bot, text=line.text) for line in lines]
            self._post_quotes(work, handover, quotes)

    def hear(
        self, work: Work, role: Literal["customer", "staff"], person: Person, text: str
    ) -> None:
        work.record(role, person, text)
        if work.ticket.handover or role == "staff":
            work.keep_for_graph(Said(role=role, text=text))
        self.relay(work, work.changes.entries[-1:])

    async def _summary(self, work: Work, lines: list[Entry]) -> str | None:
        if self.summariser is None:
            return None
        said = [Said.model_validate({"role": line.kind, "text": line.text}) for line in lines]
        meter = Meter()
        summary = await self.summariser.summarise(said, work.ticket.id, meter)
        work.ticket.spend(meter.tokens)
        return summary

    def _post_quotes(self, work: Work, handover: Handover, quotes: list[Quote]) -> None:
        """In as few messages as fit."""
        batches: list[list[Quote]] = []
        for quote in quotes:
            for piece in in_pieces(quote.text):
                last = batches[-1] if batches else None
                used = sum(len(q.heading) + len(q.text) for q in last or [])
                if (
                    not last
                    or used + len(piece) > MESSAGE_LENGTH
                    or len(last) >= QUOTES_IN_A_MESSAGE
                ):
                    batches.append([])
                batches[-1].append(Quote(heading=quote.heading, text=piece))
        for batch in batches:
            work.send(Outgoing(content=Content(quotes=tuple(batch)), under=handover_name(handover)))
