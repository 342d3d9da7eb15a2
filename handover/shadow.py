"""Shadow mode: the bot says nothing and writes nothing. It drafts, for staff to send or discard."""

from dataclasses import dataclass

from baton.errors import NotFound, Unavailable
from baton.people import Person, pseudonym
from graph.conversation.values import Draft, Proposed
from graph.understanding import Understanding, read_answer
from handover.takeover import Takeover
from handover.turns import Turns, ends_the_talk
from handover.work import Work
from tools.request import Request


@dataclass(frozen=True)
class Shadow:
    turns: Turns
    takeover: Takeover

    async def draft(
        self, work: Work, person: Person, text: str, meant: Understanding | None = None
    ) -> None:
        ticket, words, would = work.ticket, None, ""
        answers_staff = ticket.handover and ticket.handover.would and read_answer(text)
        if text and len(text) <= work.team.desk.message_characters and not answers_staff:
            if ticket.handover and ticket.unheard and meant is None:
                ticket.unheard.pop()  # it is this turn's own input
            result = await self.turns.run(work, person, text, meant)
            self.turns.take_notes(work, text, result)
            if ends_the_talk(result.understanding):
                return
            if result.hand_over:
                would = work.say(
                    "shadow.would_hand_over", why=work.say(f"reason.{result.hand_over}")
                )
            elif result.fault is None or result.fault.kind == "unclear":
                words, would = await self._words(work, person, result.draft)
        if handover := ticket.handover:
            handover.expect_reply(work.now)
            handover.said = text or handover.said
            self.takeover.offer_draft(work, handover, words)
            handover.would = would
            self.takeover.show_card(work)
        else:
            await self.takeover.hand_over(work, "shadow", about=person, draft=words, would=would)

    async def _words(self, work: Work, person: Person, draft: Draft) -> tuple[str | None, str]:
        """The reply that the bot would have sent, and what it would have done."""
        parts, would = [draft.text, draft.link.url if draft.link else ""], ""
        if draft.about_tickets:
            parts.append(await self.turns.status.in_words(person, None, work.ticket))
        if draft.proposal:
            question, would = await self._rehearse(work, person, draft.proposal)
            parts.append(question)
        # What is private must not be one click from the thread, and the text points to it.
        return None if draft.private else "\n".join(filter(None, parts)) or None, would

    async def _rehearse(self, work: Work, person: Person, proposed: Proposed) -> tuple[str, str]:
        say, proposals = work.say, self.takeover.proposals
        request = Request(
            id=work.action_id,
            kind=proposed.kind,
            params=proposed.params,
            customer=person,
            asked_at=work.now,
        )
        try:
            assessment = await proposals.graph.rehearse(request, work.fence)
        except (Unavailable, NotFound):
            return "", ""
        ruling = assessment.ruling
        would = say(f"shadow.{ruling.decision}", request=assessment.label, row=ruling.row)
        work.record(
            "action",
            text=would,
            action=request.id,
            type=request.kind,
            stage="shadow",
            confirmed=False,
            amount=str(assessment.amount) if assessment.amount else None,
            policy=ruling.row,
            ruling=ruling.decision,
            basis=ruling.basis,
            payer=pseudonym(person),
        )
        if ruling.decision == "deny":
            return say("outcome.denied", cause=ruling.reason), would
        return say.together([assessment.question, say("confirm.ask")]), would
