"""A customer's message: settled by the desk, given to the graph, or left to staff."""

from dataclasses import dataclass
from datetime import timedelta

from baton.people import Person
from graph.dialogue.values import Aside, Draft, Utterance
from graph.understanding import Interpreter, read_courtesy, rules
from handover.context.ticket_context import TicketContext
from handover.conversation import replies, unserved
from handover.conversation.short_answers import ShortAnswers
from handover.conversation.turns import PARTING, TurnRunner
from handover.model.events import MessageReceived
from handover.model.messages import Content
from handover.model.ticket import ONE_REQUEST, QUEUED, Handover, Ticket
from handover.staff import resolution
from handover.staff.takeover import Takeover
from handover.views.status import status_line

# Someone who writes again after waiting this long for staff is told where they stand.
REASSURE_AFTER = timedelta(minutes=15)
# Out of hours, an owner who has done nothing for this long is taken to have gone home.
GONE_HOME_AFTER = timedelta(hours=1)
BOT_IS_SILENT = ("set_aside", "undelivered", "stepped_in", "fault")
ADDRESSED_KEPT = 10


@dataclass(frozen=True)
class CustomerMessages:
    turns: TurnRunner
    short_answers: ShortAnswers
    takeover: Takeover
    interpreter: Interpreter

    async def handle(self, ctx: TicketContext, person: Person, message: MessageReceived) -> None:
        """The message is already in the transcript."""
        text, handover = message.text, ctx.ticket.handover
        if not text or len(text) > ctx.team.desk.longest(text):
            self._cannot_read(ctx, person, message)
            return
        settled = await self.short_answers.settle(ctx, person, message)
        if settled == "wants_person":
            await self.turns.ask_for_person(ctx, person, text)
        elif settled == "settled":
            if not handover:
                ctx.keep_for_graph(Utterance(role="customer", text=text))
        elif not handover:
            await self._take_turn(ctx, person, message)
        elif settled == "not_needed" and _is_for_one_request(ctx.ticket, handover, person):
            await self.takeover.close(ctx, "hand_back")
            ctx.ticket.asked.pop(person.id, None)
            ctx.reply(Content(text=ctx.say("reply.dropped")))
        elif not handover.owner:
            await self._while_waiting(ctx, person, message, handover)
        elif handover.asked_at or read_courtesy(text) not in PARTING:
            self._with_owner(ctx, handover)

    async def _take_turn(
        self, ctx: TicketContext, person: Person, message: MessageReceived
    ) -> None:
        """Someone who names a member of staff is asking the desk, and so is served."""
        ticket = ctx.ticket
        aside: Aside | None = None
        is_open_talk = not (message.direct or message.to_bot)
        if is_open_talk and message.addressee:
            addressee = await ctx.people.person(message.addressee)
            if not addressee.speaks_for_team:
                ticket.addressed = [*ticket.addressed, addressee.id][-ADDRESSED_KEPT:]
                aside = "to_another"
        elif is_open_talk and person.id not in ticket.asked:  # else they answer the bot
            is_a_chat = bool(ticket.addressed) and not ticket.had_request
            aside = "from_another" if is_a_chat or person.id in ticket.addressed else None
        await self.turns.take_turn(ctx, person, message.text, aside=aside)

    async def _while_waiting(
        self, ctx: TicketContext, person: Person, message: MessageReceived, handover: Handover
    ) -> None:
        """Until someone takes over, the bot serves what it can, and adds the rest to the card."""
        ticket, text = ctx.ticket, message.text
        if not handover.was_held and handover.reason not in BOT_IS_SILENT:
            ticket.missed_by_graph.pop()  # it is this turn's own input
            await self._take_turn(ctx, person, message)
        elif (
            rules.holds("asks_the_wait", text)
            or (await self.interpreter.understand(text)).intent == "ticket_status"
        ):
            handover.expect_reply(ctx.now)  # back in the queue, it would otherwise close as idle
            ctx.notify(Content(text=status_line(ticket, ctx.say, zone=ctx.team.hours.tzinfo)))
        elif handover.asked_at or not read_courtesy(text):
            handover.expect_reply(ctx.now)
        # A new thread with no reply in it would look ignored.
        is_due = message.starts_thread or ctx.now - handover.told_at > REASSURE_AFTER
        if is_due and ctx.has_answered:
            handover.told_at = ctx.now
        elif is_due and not message.addressee:
            handover.told_at = ctx.now
            added = ctx.say("ticket.added") if message.starts_thread else ""
            ctx.promise_a_person(ctx.say.together([added, status_line(ticket, ctx.say)]))

    def _with_owner(self, ctx: TicketContext, handover: Handover) -> None:
        handover.expect_reply(ctx.now)
        is_there = ctx.now - (handover.attended_at or ctx.now) < GONE_HOME_AFTER
        knows = ctx.team.hours.next_open(handover.told_at) > ctx.now
        if not is_there and not knows and (notice := ctx.when_to_expect()):
            handover.told_at = ctx.now
            ctx.notify(Content(text=notice))

    def _cannot_read(self, ctx: TicketContext, person: Person, message: MessageReceived) -> None:
        if handover := ctx.ticket.handover:
            handover.expect_reply(ctx.now)
            return
        resolution.reopen(ctx)
        why = "too_long" if message.text else _about_files(message) if message.files else "unclear"
        text = ctx.say(f"reply.{why}", limit=f"{ctx.team.desk.longest(message.text):,}")
        replies.reply(ctx, person, Draft(text=text, offers_person=True))
        unserved.queue_unless_answered(ctx, person, "unfinished")


def _about_files(message: MessageReceived) -> str:
    return "cannot_take_files" if all(file.stays for file in message.files) else "cannot_read_files"


def _is_for_one_request(ticket: Ticket, handover: Handover, person: Person) -> bool:
    """Staff have just one request of theirs, so "never mind" can only be about that."""
    is_untouched = not (handover.was_held or handover.needs_reply)
    is_untouched &= ticket.asked.get(person.id) == QUEUED
    return handover.reason in ONE_REQUEST and handover.customer.id == person.id and is_untouched
