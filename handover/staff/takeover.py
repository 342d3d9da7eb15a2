"""Whether the bot or staff hold a conversation: handing over, taking over, and giving it back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from baton.people import Person
from baton.text import WEB_ADDRESS
from baton.wording import clip
from graph.conversation.graph import ConversationGraph
from graph.dialogue.values import HandoverReason, Utterance
from graph.llm.client import TokenMeter
from graph.llm.summary import Summariser
from graph.understanding import read_answer
from handover.approvals import interrupted
from handover.approvals.proposals import Proposals
from handover.context import privacy
from handover.context.ticket_context import TicketContext
from handover.model.events import MessageReceived
from handover.model.messages import Content, Outgoing, Quote, in_pieces
from handover.model.places import File
from handover.model.refusal import NotAllowed
from handover.model.ticket import ONE_REQUEST, STILL_THE_BOTS, Act, Handover, Reason
from handover.model.timeline import TimelineEntry, transcript, with_notes
from handover.rules.requests import with_its_request
from handover.rules.routing import staff_channel
from handover.rules.schedule import REMIND_EVERY
from handover.staff import ownership, relay, resolution
from handover.storage.store import TicketStore
from handover.views.cards import DRAFT_LENGTH, QUOTED, handover_name, live_card
from handover.views.handover_card import handover_card

TRANSCRIPT_ENTRIES = 400
# These still hold after a hand-back, and must not hand the ticket over again.
LASTING_REASONS: tuple[HandoverReason, ...] = (
    "angry",
    "urgent",
    "no_email",
    "not_offered",
    "language",
    "budget",
)
NO_SUMMARY = ("budget", "set_aside")  # another call to the LLM would add to the trouble
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
# In an address with no scheme, as in shop.example/track?id=5, a name follows the mark.
_QUESTION_MARK = re.compile(r"？|\?(?![\w.%-]*[=&/]|[a-z0-9])")

Ending = Literal["hand_back", "resolve", "merge", "new_turn"]


@dataclass(frozen=True)
class Takeover:
    graph: ConversationGraph
    proposals: Proposals
    store: TicketStore
    summariser: Summariser | None

    async def hand_over(
        self,
        ctx: TicketContext,
        reason: Reason,
        *,
        about: Person | None = None,
        fault: str | None = None,
        draft: str | None = None,
        would: str = "",
        owner: Person | None = None,
        assigns: bool = True,
    ) -> Handover:
        """Post the card, with the transcript in its thread. The caller tells the customer."""
        ticket = ctx.ticket
        if handover := ticket.handover:
            handover.fault = fault or handover.fault
            if reason not in STILL_THE_BOTS:
                handover.expect_reply(ctx.now)
            self.show_card(ctx)
            return handover
        # "set_aside" must not depend on a graph that may be what failed.
        if reason not in ("set_aside", *ONE_REQUEST):
            await self.proposals.lapse_confirmations(ctx)
        lines, meter = await self._transcript(ctx), TokenMeter()
        written = (line for line in reversed(lines) if line.kind == "customer" and line.message)
        unread = {id for parked in ticket.parked if parked.is_unread for id in parked.messages}
        read = ((line.text, line.message) for line in written if line.message not in unread)
        said, message = next(read, ("", None))
        if reason == "topic" or said in ticket.details.values():  # answers have their own fields
            said = ticket.request or said
        elif said and (reason != "asked" or read_answer(said)):
            said = with_its_request(ticket, said, continues=message in ticket.request_messages[1:])
        resolution.reopen(ctx)
        ticket.raise_priority("high" if reason in ("angry", "escalated") else "normal")
        ticket.handovers += 1
        ticket.handover = handover = Handover(
            number=ticket.handovers,
            reason=reason,
            customer=about or ticket.customer,
            channel=staff_channel(ticket, ctx.team.routes),
            at=ctx.now,
            told_at=ctx.now,
            remind_at=ctx.now + REMIND_EVERY,
            awaited_since=None if reason in ("escalated", "stepped_in") else ctx.now,
            summary=None if reason in NO_SUMMARY else await self._summary(ctx, lines, meter),
            fault=fault and clip(fault, QUOTED),
            would=would,
            said=clip(said, QUOTED),
        )
        self.offer_draft(ctx, handover, draft or ticket.suggestion)
        ticket.asked = {
            id: asked for id, asked in ticket.asked.items() if asked in ticket.proposals
        }
        ticket.suggestion, ticket.had_staff, ticket.unserved = None, True, {}
        ticket.spend(meter.tokens)
        if reason not in (*STILL_THE_BOTS, *ONE_REQUEST):
            ticket.leave_parked_to_staff()
        if owner:
            ownership.give(ctx, handover, owner, "take_over")
        why = ctx.say(f"reason.{reason}")
        ctx.record("handover", owner, why, reason=reason, fault=fault, tokens=dict(meter.tokens))
        self.show_card(ctx)
        relay.copy_to_card(ctx, lines)
        if assigns and not owner and reason not in STILL_THE_BOTS:
            await self._give_to_next(ctx, handover)
        return handover

    async def take_over(self, ctx: TicketContext, person: Person) -> Handover:
        """Taking over a conversation that someone already holds changes nothing."""
        handover = ctx.ticket.handover or await self.hand_over(ctx, "stepped_in", owner=person)
        if handover.owner is None:
            await self.proposals.lapse_confirmations(ctx)
            ownership.give(ctx, handover, person, "take_over")
            ctx.record("take_over", person)
            self.show_card(ctx)
        return handover

    async def claim(self, ctx: TicketContext, person: Person) -> None:
        if owner := ctx.ticket.owner:
            key = "refusal.already_yours" if owner.id == person.id else "refusal.already_taken"
            raise NotAllowed(ctx.say(key, name=owner.name, ticket=ctx.ticket.id))
        handover = await self.take_over(ctx, person)
        ctx.note(handover_name(handover), ctx.say("handover.how_to_reply", name=person.name))

    async def step_in(self, ctx: TicketContext, person: Person, message: MessageReceived) -> None:
        """A staff member has answered in the customer's own thread."""
        relay.take_in(ctx, "staff", person, message)
        self._answered(ctx, await self.take_over(ctx, person), person, message.text)

    async def send(
        self,
        ctx: TicketContext,
        person: Person,
        text: str,
        files: Sequence[File] = (),
        *,
        under_card: bool = False,
    ) -> None:
        """Words that were not typed under the card are copied there."""
        typed_under = live_card(ctx.ticket) if under_card else None
        handover = await self.take_over(ctx, person)
        ctx.relay_to_customer(
            person, text, is_the_bots=text == handover.draft and ctx.team.desk.shadow
        )
        if text == handover.draft:
            privacy.send_with_draft(ctx, handover)
        relay.pass_files_to_customer(ctx, person, files)
        self._answered(ctx, handover, person, text)
        sent = ctx.say("handover.sent", name=person.name, customer=ctx.ticket.customer.name)
        if typed_under:
            ctx.note(typed_under, sent)
            if typed_under == handover_name(handover):
                return
        for piece in in_pieces(text if under_card else relay.with_files(text, files, ctx.say)):
            echo = Content(quotes=(Quote(heading=sent, text=piece),))
            ctx.send(Outgoing(content=echo, under=handover_name(handover)))

    def offer_draft(self, ctx: TicketContext, handover: Handover, draft: str | None) -> None:
        handover.draft = draft if draft and len(draft) <= DRAFT_LENGTH else None
        handover.drafts, handover.draft_was_sent = handover.drafts + 1, False
        if handover.draft and ctx.team.desk.shadow:
            ctx.record("draft", text=handover.draft, fate="offered")

    def settle_draft(
        self,
        ctx: TicketContext,
        handover: Handover,
        by: Person,
        fate: Literal["sent", "rewritten", "discarded"],
    ) -> None:
        handover.draft = None
        if ctx.team.desk.shadow:
            ctx.record("draft", by, fate=fate)
        self.show_card(ctx)

    def remind(self, ctx: TicketContext, handover: Handover) -> None:
        handover.remind_at = ctx.now + REMIND_EVERY
        self.show_card(ctx)
        since = ctx.team.hours.local(handover.awaited_since or handover.at)
        reminder = ctx.say(
            "handover.reminder", name=handover.customer.name, date=since, ticket=ctx.ticket.id
        )
        content = Content(text=reminder, mentions=ctx.team.deadlines.escalate_to)
        ctx.send(Outgoing(content=content, under=handover_name(handover), loud=True))

    async def reroute(self, ctx: TicketContext, handover: Handover, by: Person | None) -> None:
        """A card cannot move, so another is posted, and the old one is closed with a link to it."""
        ticket = ctx.ticket
        if staff_channel(ticket, ctx.team.routes) == handover.channel:
            self.show_card(ctx)
            return
        left = handover.model_copy(update={"closed": Act(verb="move", by=by, at=ctx.now)})
        await self.post_anew(ctx, handover)
        old = handover_card(ticket, left, ctx.team, ctx.say.to_staff)
        ctx.send(old.model_copy(update={"links_to": handover_name(handover)}))

    async def post_anew(self, ctx: TicketContext, handover: Handover) -> None:
        """In the channel where it now belongs, with its owner, its transcript and staff's notes."""
        ticket = ctx.ticket
        ticket.handovers += 1
        handover.number, handover.channel = ticket.handovers, staff_channel(ticket, ctx.team.routes)
        self.show_card(ctx)
        relay.copy_to_card(ctx, with_notes(await self._timeline(ctx)))
        if owner := ticket.owner:
            text = ctx.say.to_staff("handover.still_yours", name=owner.name)
            kept = Content(text=text, mentions=(owner.id,))
            ctx.send(Outgoing(content=kept, under=handover_name(handover)))
        else:
            await self._give_to_next(ctx, handover)

    async def hand_back(self, ctx: TicketContext, person: Person) -> None:
        await self.close(ctx, "hand_back", person)
        ctx.notify(Content(text=ctx.say("handover.handed_back", name=person.name)))

    async def resolve(self, ctx: TicketContext, person: Person) -> None:
        ticket, say = ctx.ticket, ctx.say
        await self.close(ctx, "resolve", person)
        resolution.resolve(ctx, "staff", person)
        sentences = [say("handover.resolved", name=person.name, ticket=ticket.id)]
        sentences += [
            say("handover.still_open", request=p.asked_for)
            for p in ticket.open_proposals[-3:]
            if not p.started_by
        ]
        resolution.farewell(ctx, say.together(sentences))

    async def close(self, ctx: TicketContext, how: Ending, by: Person | None = None) -> None:
        """Give the conversation back to the bot."""
        ticket = ctx.ticket
        if (handover := ticket.handover) is None:
            return
        if how != "new_turn":  # that turn resumes the graph itself
            await self.graph.release(ctx.fence, ctx.event_id, ctx.trace)
        verb: Literal["hand_back", "resolve", "merge"] = "hand_back" if how == "new_turn" else how
        handover.closed = Act(verb=verb, by=by, at=ctx.now)
        handled = {*ticket.handled_reasons, handover.reason}
        if handover.reason == "urgent":
            handled.add("angry")  # the same outburst
        ticket.handled_reasons = [reason for reason in LASTING_REASONS if reason in handled]
        if verb == "hand_back":
            ctx.record(verb, by)
        self.show_card(ctx)
        # A decision may have begun a payment, so it is not dropped with the rest.
        ticket.set_aside = [decision for decision, _ in interrupted.decisions(ticket)]
        ticket.handover, ticket.closings = None, ticket.closings + 1
        ticket.details, ticket.channel = {}, None
        ticket.open_question = None

    def show_card(self, ctx: TicketContext) -> None:
        if handover := ctx.ticket.handover:
            ctx.send(handover_card(ctx.ticket, handover, ctx.team, ctx.say.to_staff))

    async def show_card_again(self, ctx: TicketContext) -> None:
        """A deleted card takes its thread with it, so the transcript is posted again too."""
        if ctx.ticket.handover:
            self.show_card(ctx)
            relay.copy_to_card(ctx, await self._transcript(ctx))

    def _answered(self, ctx: TicketContext, handover: Handover, by: Person, text: str) -> None:
        handover.answered, handover.awaited_since = True, None
        handover.asked_at = ctx.now if _asks_a_question(text) else None
        handover.draft_was_sent = text == handover.draft
        ctx.ticket.spoken_at = ctx.now
        for answer in ctx.ticket.answers.values():
            answer.staff_replied = True
        if handover.draft and (ctx.team.desk.shadow or text == handover.draft):
            self.settle_draft(ctx, handover, by, "sent" if text == handover.draft else "rewritten")

    async def _give_to_next(self, ctx: TicketContext, handover: Handover) -> None:
        if await ownership.assign_by_rule(ctx, handover):
            await self.proposals.lapse_confirmations(ctx)

    async def _transcript(self, ctx: TicketContext) -> list[TimelineEntry]:
        return transcript(await self._timeline(ctx))

    async def _timeline(self, ctx: TicketContext) -> list[TimelineEntry]:
        return [*await self.store.timeline(ctx.ticket, TRANSCRIPT_ENTRIES), *ctx.changes.entries]

    async def _summary(
        self, ctx: TicketContext, lines: list[TimelineEntry], meter: TokenMeter
    ) -> str | None:
        if self.summariser is None:
            return None
        said = [Utterance.model_validate({"role": line.kind, "text": line.text}) for line in lines]
        return await self.summariser.summarise(said, ctx.ticket.id, meter)


def _asks_a_question(text: str) -> bool:
    """A mark inside a link or in code asks nothing."""
    return bool(_QUESTION_MARK.search(WEB_ADDRESS.sub(" ", _CODE.sub(" ", text))))
