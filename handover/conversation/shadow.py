"""Shadow mode: the bot says nothing and writes nothing. It drafts, for staff to send or discard."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from baton.errors import NotFound, Unavailable
from baton.people import Person, pseudonym
from graph.dialogue.values import Draft, Proposed
from graph.understanding import Understanding, read_answer
from handover.approvals.proposals import Proposals
from handover.context import privacy
from handover.context.ticket_context import TicketContext
from handover.conversation.turns import TurnRunner, ends_the_talk
from handover.model.ticket import Handover
from handover.staff.takeover import Takeover
from handover.views.cards import handover_name
from handover.views.status import StatusAnswers


@dataclass(frozen=True)
class Drafted:
    words: str = ""  # the reply that the bot would have sent
    would: str = ""  # what it would have done
    request: str = ""  # that the words ask the customer to confirm
    details: str = ""  # that go with the words, to the customer alone


@dataclass(frozen=True)
class ShadowMode:
    turns: TurnRunner
    takeover: Takeover
    proposals: Proposals
    status: StatusAnswers

    async def draft(
        self,
        ctx: TicketContext,
        person: Person,
        text: str,
        meant: Understanding | None = None,
        messages: Sequence[str] = (),
    ) -> None:
        ticket, drafted = ctx.ticket, Drafted()
        handover = ticket.handover
        if handover and handover.draft_request and (answer := read_answer(text)):
            is_theirs = person.id == handover.draft_customer
            if handover.draft:  # it is still unsent, so it is not what they answer
                handover.expect_reply(ctx.now)
                return
            if answer == "yes":
                key = "agreed" if handover.draft_was_sent and is_theirs else "agreed_to_staff"
                request = handover.draft_request
                drafted = Drafted(would=ctx.say(f"shadow.{key}", name=person.name, request=request))
        elif text and len(text) <= ctx.team.desk.longest(text):
            if ticket.handover and ticket.missed_by_graph and meant is None and not messages:
                ticket.missed_by_graph.pop()  # it is this turn's own input
            result = await self.turns.run(ctx, person, text, meant)
            self.turns.record_turn(ctx, text, result, messages)
            is_an_answer = ticket.handover and ticket.handover.asked_at
            if (ends_the_talk(result.understanding) or result.draft.silent) and not is_an_answer:
                return
            if result.hand_over:
                why = ctx.say(f"reason.{result.hand_over}")
                drafted = Drafted(would=ctx.say("shadow.would_hand_over", why=why))
            elif result.fault is None or result.fault.kind == "unclear":
                drafted = await self._words(ctx, person, result.draft)
        if handover := ticket.handover:
            self._redraft(ctx, handover, text, drafted)
        else:
            handover = await self.takeover.hand_over(
                ctx, "shadow", about=person, draft=drafted.words, would=drafted.would
            )
        handover.draft_request, handover.draft_customer = drafted.request, person.id
        handover.details = {person.id: drafted.details} if drafted.details else {}

    def _redraft(self, ctx: TicketContext, handover: Handover, said: str, drafted: Drafted) -> None:
        handover.expect_reply(ctx.now)
        handover.said, handover.would = said or handover.said, drafted.would
        self.takeover.offer_draft(ctx, handover, drafted.words)
        self.takeover.show_card(ctx)
        # A changed card alerts nobody.
        if news := ctx.say("shadow.new_draft") if handover.draft else drafted.would:
            ctx.note(handover_name(handover), news)

    async def _words(self, ctx: TicketContext, person: Person, draft: Draft) -> Drafted:
        if draft.about_tickets:
            draft = (
                await self.status.draft(person, None, ctx.ticket, ctx.say, ctx.team.hours.tzinfo)
            ).followed_by(draft)
        details = privacy.details(ctx, draft)
        public = privacy.for_thread(ctx, draft) or (ctx.say("private.sent") if details else "")
        parts = [public, draft.link.url if draft.link else ""]
        drafted = await self._dry_run(ctx, person, draft.proposal) if draft.proposal else Drafted()
        words = "\n".join(filter(None, [*parts, drafted.words]))
        # The text refers to a private reply, which Send draft would not send.
        if draft.private:
            return replace(drafted, words="")
        also = ctx.say("shadow.also_sends", name=person.name, details=details) if details else ""
        would = "\n".join(filter(None, [drafted.would, also]))
        return replace(drafted, words=words, would=would, details=details)

    async def _dry_run(self, ctx: TicketContext, person: Person, proposed: Proposed) -> Drafted:
        say = ctx.say
        try:
            assessment = await self.proposals.dry_run(ctx, person, proposed)
        except (Unavailable, NotFound):
            return Drafted()
        ruling = assessment.ruling
        would = say(f"shadow.{ruling.decision}", request=assessment.label, row=ruling.row)
        ctx.record(
            "action",
            text=would,
            action=ctx.action_id,
            type=proposed.kind,
            stage="shadow",
            confirmed=False,
            amount=str(assessment.amount) if assessment.amount else None,
            policy=ruling.row,
            ruling=ruling.decision,
            basis=ruling.basis,
            payer=pseudonym(person),
        )
        if ruling.decision == "deny":
            return Drafted(say("outcome.denied", cause=ruling.reason), would)
        question = say.together([assessment.question, say("confirm.ask")])
        return Drafted(question, would, assessment.label)
