"""A person's message: whose it is, and who gets it."""

from dataclasses import dataclass

from baton.people import Person
from baton.wording import LANGUAGES
from graph.dialogue.values import Utterance
from graph.understanding import Interpreter, Understanding, read_language
from handover.context.lookahead import reply_in
from handover.context.ticket_context import TicketContext
from handover.conversation.shadow import ShadowMode
from handover.handlers.customer_messages import CustomerMessages
from handover.handlers.issue_commands import IssueCommands
from handover.handlers.related_tickets import RelatedTickets
from handover.model.events import MessageReceived, StaffMessage
from handover.model.refusal import NotAllowed
from handover.model.ticket import Ticket
from handover.rules.permissions import check_colleague
from handover.rules.withdrawals import STOPPABLE, withdrawn_by
from handover.staff import confidential, relay
from handover.staff.takeover import Takeover
from handover.views.cards import can_be_split, handover_name

OTHERS_KEPT = 50


@dataclass(frozen=True)
class MessageRouter:
    customer_messages: CustomerMessages
    takeover: Takeover
    shadow: ShadowMode
    related: RelatedTickets
    interpreter: Interpreter
    issues: IssueCommands

    async def from_conversation(
        self, ctx: TicketContext, message: MessageReceived, person: Person
    ) -> None:
        ticket = ctx.ticket
        if ticket.confidential_to and not message.direct:
            if _begins_another_thread(ticket, message):
                ctx.dispatch(ctx.action_id, message)
                return
            if person.id != ticket.customer.id and not ticket.is_open_to(person):
                return  # it is said in the open thread where the ticket began
            message = _taken_from_channel(ticket, message)
        if person.id != ticket.customer.id:
            if person.speaks_for_team:
                await self.takeover.step_in(ctx, person, message)
                return
            ticket.others = [*dict.fromkeys([*ticket.others, person.id])][-OTHERS_KEPT:]
        _follow_to_thread(ticket, person, message)
        ticket.place, ticket.spoken_at = message.place, ctx.now - message.waited
        ticket.threaded |= not message.starts_thread
        await self._notice_staff_before(ctx, message)
        if message.over_limit and not _stops_a_request(ticket, person, message):
            self._refuse_flood(ctx, message, person)
            return
        _adopt_language(ticket, message.text)
        await self._check_not_confidential(ctx, message)
        if ticket.merged_into and await self.related.pass_on(ctx, person, message):
            return
        relay.take_in(ctx, "customer", person, message)
        meant = Understanding(intent=message.topic, confidence=1.0) if message.topic else None
        if ctx.team.desk.shadow:
            await self.shadow.draft(ctx, person, message.text, meant)
        elif meant:
            ctx.keep_for_graph(Utterance(role="customer", text=message.text))
            await self.customer_messages.turns.take_turn(ctx, person, message.text, meant)
        else:
            await self.customer_messages.handle(ctx, person, message)

    async def _check_not_confidential(self, ctx: TicketContext, message: MessageReceived) -> None:
        """The graph does not read what is written while staff have the ticket, so this does."""
        ticket = ctx.ticket
        is_unread = (ticket.handover or ticket.merged_into) and not ticket.confidential_to
        if is_unread and (
            topic := await confidential.topic_of(ctx, self.interpreter, message.text)
        ):
            if can_be_split(ticket):
                raise confidential.NeedsOwnTicket(topic)
            await confidential.seal(ctx, topic, self.takeover)

    async def under_card(self, ctx: TicketContext, message: StaffMessage, person: Person) -> None:
        """Private, unless it tells the bot to reply, or is for the tracker."""
        if not message.to_bot:
            ctx.record(
                "note", person, relay.with_files(message.text, message.files, ctx.say), message.id
            )
            return
        if await self.issues.typed(ctx, message, person):
            return
        if (reply := reply_in(message)) is None:
            raise NotAllowed(ctx.say("refusal.reply_usage"))
        check_colleague(ctx.ticket, person, ctx.say.to_staff)
        files = relay.passable(ctx, message.files, person, message.place)
        if reply or files:
            await self.takeover.send(ctx, person, reply, files, under_card=not message.direct)
            if message.direct:
                customer = ctx.ticket.customer.name
                sent = ctx.say("handover.sent", name=person.name, customer=customer)
                ctx.tell_privately(person, message.place, sent)

    def _refuse_flood(self, ctx: TicketContext, message: MessageReceived, person: Person) -> None:
        """Kept, but not relayed either: all cards share the staff channel's rate limit."""
        text = relay.with_files(message.text, message.files, ctx.say)
        ctx.record("customer", person, text, message.id)
        if message.over_limit == 1:
            if handover := ctx.ticket.handover:
                note = ctx.say("handover.flood", name=person.name, ticket=ctx.ticket.id)
                ctx.note(handover_name(handover), note)
            raise NotAllowed(ctx.say("refusal.too_fast"))

    async def _notice_staff_before(self, ctx: TicketContext, message: MessageReceived) -> None:
        """Staff may already be talking in a thread that began without the bot."""
        is_for_bot = message.direct or message.to_bot or message.topic
        if not (ctx.is_new and message.thread_author) or is_for_bot:
            return
        people = ctx.people
        for author in {message.thread_author, *await people.in_thread(message.place)}:
            if author != message.by and (earlier := await people.person(author)).speaks_for_team:
                await self.takeover.take_over(ctx, earlier)
                return


def _begins_another_thread(ticket: Ticket, message: MessageReceived) -> bool:
    """The inbox may have grouped it with this ticket before that became confidential."""
    is_its_own = message.id in ticket.moved or message.place == ticket.place
    return message.starts_thread and not is_its_own


def _taken_from_channel(ticket: Ticket, message: MessageReceived) -> MessageReceived:
    """What follows in the open thread is answered in the direct chat too."""
    if not ticket.direct:
        return message
    ticket.moved = [*ticket.moved, message.id][-confidential.MOVED_KEPT :]
    private = {"place": ticket.place, "direct": True, "starts_thread": False}
    return message.model_copy(update=private)


def _stops_a_request(ticket: Ticket, person: Person, message: MessageReceived) -> bool:
    withdrawn = withdrawn_by(message, person, ticket)
    return withdrawn is not None and withdrawn.stage in STOPPABLE


def _follow_to_thread(ticket: Ticket, person: Person, message: MessageReceived) -> None:
    """A reply under an open confirmation answers that, and not a question in another thread."""
    here = ticket.confirming_at(person, message.place)
    has_moved = message.place != ticket.place and not ticket.direct
    if here and has_moved and ticket.asked.get(person.id) != here.id:
        ticket.asked.pop(person.id, None)


def _adopt_language(ticket: Ticket, text: str) -> None:
    language = read_language(text)
    # Much Chinese is the same in both scripts, and reads as simplified.
    if language in LANGUAGES and language and (ticket.language, language) != ("zh_Hant", "zh_Hans"):
        ticket.language = language
