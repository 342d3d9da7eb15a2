"""The desk: takes one event, and returns all that it changes."""

from dataclasses import dataclass

from baton.clock import Clock
from baton.people import Person
from baton.wording import LANGUAGES, TEAM, Wording, speak, speaking
from graph.understanding import read_language
from handover.alerts import outage_notice
from handover.cards import handover_name
from handover.clicks import Clicks
from handover.events import (
    Announcement,
    CardDeleted,
    Clicked,
    Event,
    OutageChanged,
    StaffTalk,
    Tick,
    Undelivered,
    Written,
)
from handover.lookahead import Lookahead, People, reply_in
from handover.messages import Content, Outgoing
from handover.options import DeskOptions
from handover.permissions import NotAllowed, check_colleague
from handover.proposals import Proposals
from handover.schedule import next_due
from handover.store import TicketStore
from handover.takeover import Takeover
from handover.ticket import Ticket
from handover.timers import Timers
from handover.turns import Turns
from handover.work import Changes, Work
from tools.fence import Fence

SET_ASIDE_KEPT = 20
OTHERS_KEPT = 50


@dataclass(frozen=True)
class Desk:
    turns: Turns
    clicks: Clicks
    timers: Timers
    proposals: Proposals
    takeover: Takeover
    store: TicketStore
    people: People
    options: DeskOptions
    clock: Clock
    say: Wording

    async def handle(self, event: Event, fence: Fence, ahead: Lookahead) -> Changes:
        with speaking(TEAM):
            return await self._handle(event, fence, ahead)

    async def _handle(self, event: Event, fence: Fence, ahead: Lookahead) -> Changes:
        if isinstance(event, OutageChanged):
            return Changes(None, outgoing=[outage_notice(event.report, self.say)])
        if isinstance(event, Announcement):
            return Changes(None, outgoing=[Outgoing(content=event.content)])
        work = await self._open(event, fence, ahead)
        if work is None:
            return self._without_ticket(event)
        match event:
            case Written() | StaffTalk() | Clicked():
                await self._from_a_person(work, event)
            case Tick():
                await self.timers.tick(work)
            case CardDeleted():
                self.takeover.show_card(work)
                for proposal in work.ticket.open_proposals:
                    self.proposals.news.show_card(work, proposal)
            case Undelivered():
                await self._undelivered(work, event.cause)
        await self._follow_escalations(work)
        return self._close(work)

    async def set_aside(self, event: Event, cause: str, fence: Fence, ahead: Lookahead) -> Changes:
        """Hand staff an event that keeps failing. Their card can try it again."""
        with speaking(TEAM):
            if (work := await self._open(event, fence, ahead)) is None:
                raise LookupError("the event has no ticket")
            return await self._set_aside(work, event, cause)

    async def _set_aside(self, work: Work, event: Event, cause: str) -> Changes:
        ticket = work.ticket
        if isinstance(event, Written):
            author = await self.people.person(event.by)
            as_staff = author.is_staff and author.id != ticket.customer.id
            self.takeover.hear(work, "staff" if as_staff else "customer", author, event.text)
        if not isinstance(event, Tick):  # which comes again by itself
            ticket.set_aside = [*ticket.set_aside, event][-SET_ASIDE_KEPT:]
        work.record("set_aside", text=cause)
        if ticket.handover is None:
            work.notify(Content(text=self.say("handed_over.fault", ticket=ticket.id)))
        await self.takeover.hand_over(work, "set_aside", fault=cause)
        return self._close(work)

    async def _open(self, event: Event, fence: Fence, ahead: Lookahead) -> Work | None:
        now = self.clock.now()
        ticket = await self.store.of_conversation(fence.conversation)
        is_new = ticket is None
        if ticket is None:
            if not isinstance(event, Written) or not (customer := await self._customer_of(event)):
                return None
            ticket = Ticket(
                id=await self.store.number(fence),
                conversation=fence.conversation,
                customer=customer,
                place=event.place,
                direct=event.direct,
                opened_at=now,
                active_at=now,
            )
        work = Work(ticket, event.id, now, fence, self.say, ahead, Changes(ticket), is_new)
        speak(ticket.language)
        if is_new:
            work.record("opened", ticket.customer)
        return work

    def _close(self, work: Work) -> Changes:
        work.changes.due = next_due(work.ticket, self.options)
        return work.changes

    async def _customer_of(self, first: Written) -> Person | None:
        """Whose ticket a conversation's first message opens, if it opens one."""
        author = await self.people.person(first.by)
        if not author.is_staff or first.direct or first.to_bot:
            return None if first.over_limit else author
        # Staff may answer a customer before that customer's own message reaches us.
        began_by = await self.people.person(first.thread_author) if first.thread_author else None
        return began_by if began_by and not began_by.is_staff and not began_by.is_bot else None

    def _without_ticket(self, event: Event) -> Changes:
        changes = Changes(None, erase=isinstance(event, Tick))
        if isinstance(event, Written) and event.over_limit == 1:
            refusal = Content(text=self.say("refusal.too_fast"))
            changes.outgoing.append(Outgoing(content=refusal, to=event.place, only_for=event.by))
        elif isinstance(event, Clicked):
            refusal = Content(text=self.say("refusal.old_button"))
            changes.outgoing.append(Outgoing(content=refusal, to=event.place, only_for=event.by))
        return changes

    async def _from_a_person(self, work: Work, event: Written | StaffTalk | Clicked) -> None:
        ticket = work.ticket
        # Anyone but the customer may be about to act as staff, so no cached answer will do.
        person = await self.people.person(event.by, fresh=event.by != ticket.customer.id)
        ticket.active_at = work.now
        if person.id == ticket.customer.id:
            ticket.customer = person
        try:
            match event:
                case Written():
                    await self._written(work, event, person)
                case StaffTalk():
                    await self._staff_talk(work, event, person)
                case Clicked():
                    await self.clicks.handle(work, event, person)
        except NotAllowed as refusal:
            work.record("refused", person, str(refusal))
            work.whisper(person, event.place, str(refusal))

    async def _written(self, work: Work, message: Written, person: Person) -> None:
        ticket = work.ticket
        attached = self.say("label.files", count=message.files) if message.files else ""
        text = f"{message.text} {attached}".strip()
        if person.id != ticket.customer.id:
            if person.is_staff:
                await self.takeover.step_in(work, person, text)
                return
            ticket.others = [*dict.fromkeys([*ticket.others, person.id])][-OTHERS_KEPT:]
        ticket.place = message.place
        await self._notice_staff_before(work, message)
        if message.over_limit:
            self._refuse_flood(work, message, person, text)
            return
        self.takeover.hear(work, "customer", person, text)
        _adopt_language(ticket, message.text)
        await self.turns.hear(work, person, message)

    def _refuse_flood(self, work: Work, message: Written, person: Person, text: str) -> None:
        """Kept, but not relayed either: all cards share the staff channel's rate limit."""
        work.record("customer", person, text)
        if message.over_limit == 1:
            if handover := work.ticket.handover:
                note = self.say("handover.flood", name=person.name, ticket=work.ticket.id)
                work.note(handover_name(handover), note)
            raise NotAllowed(self.say("refusal.too_fast"))

    async def _notice_staff_before(self, work: Work, message: Written) -> None:
        """Staff may already be talking in a thread that began without the bot."""
        if not (work.is_new and message.thread_author) or message.direct or message.to_bot:
            return
        for author in {message.thread_author, *await self.people.voices(message.place)}:
            if author != message.by and (earlier := await self.people.person(author)).is_staff:
                await self.takeover.take_over(work, earlier)
                return

    async def _staff_talk(self, work: Work, talk: StaffTalk, person: Person) -> None:
        """Private, unless it tells the bot to reply."""
        reply = reply_in(talk)
        if not talk.to_bot:
            work.record("note", person, talk.text)
        elif not reply:
            raise NotAllowed(self.say("refusal.reply_usage"))
        else:
            check_colleague(work.ticket, person, self.say.to_staff)
            await self.takeover.send(work, person, reply, echo=False)
            if talk.files:
                raise NotAllowed(self.say("refusal.files_not_sent"))

    async def _undelivered(self, work: Work, cause: str) -> None:
        fault = self.say("handover.undelivered", cause=cause)
        if handover := work.ticket.handover:
            work.note(handover_name(handover), fault)
        await self.takeover.hand_over(work, "undelivered", fault=fault)

    async def _follow_escalations(self, work: Work) -> None:
        """An escalated proposal is a handover too, for as long as it waits."""
        ticket = work.ticket
        escalated = [proposal for proposal in ticket.open_proposals if proposal.is_escalated]
        for proposal in escalated:
            if not proposal.escalated:
                proposal.escalated = True
                await self.takeover.hand_over(work, "escalated", about=proposal.customer)
        handover = ticket.handover
        if handover and handover.reason == "escalated" and not escalated:
            if handover.owner or handover.needs_reply or ticket.set_aside:
                return
            await self.takeover.close(work, "hand_back")


def _adopt_language(ticket: Ticket, text: str) -> None:
    language = read_language(text)
    # Much Chinese is the same in both scripts, and reads as simplified.
    if language in LANGUAGES and language and (ticket.language, language) != ("zh_Hant", "zh_Hans"):
        ticket.language = language
        speak(language)
