"""Records each step of a proposal in the ticket's timeline."""

from collections.abc import Mapping

from baton.people import Person, pseudonym
from graph.action.graph import ActionRun
from handover.context.ticket_context import TicketContext
from handover.model.ticket import Act, Proposal
from handover.model.timeline import TimelineEntry
from handover.storage.figures import counting


def record_step(
    ctx: TicketContext,
    proposal: Proposal,
    run: ActionRun,
    act: Act | None,
    versions: Mapping[str, str],
    moved: bool,
) -> None:
    progress, assessment = run.progress, run.progress.assessment
    request = assessment.label if assessment else proposal.kind
    summary = ctx.say("tried.action", request=request, stage=ctx.say(f"stage.{progress.stage}"))
    ctx.tried(summary, about=proposal.id)
    ctx.ticket.moved_money |= bool(progress.confirmed and assessment and assessment.amount)
    ctx.record(
        "action",
        act.by if act else None,
        summary,
        action=proposal.id,
        type=proposal.kind,
        subject=proposal.subject,
        decision=act.verb if act else None,
        stage=progress.stage,
        moved=moved,
        confirmed=progress.confirmed,
        amount=str(assessment.amount) if assessment and assessment.amount else None,
        policy=assessment.ruling.row if assessment else None,
        ruling=assessment.ruling.decision if assessment else None,
        basis=assessment.ruling.basis if assessment else None,
        payer=pseudonym(proposal.customer),
        automatic=not progress.needs_staff,
        by_staff=bool(proposal.started_by) or None,
        receipt=progress.receipt.id if progress.receipt else None,
        cause=progress.cause or None,
        path=run.path,
        versions=dict(versions),
    )


def record_interim(
    ctx: TicketContext, proposal: Proposal, by: Person | None, text: str, decision: str
) -> None:
    """A step that does not resume the action graph, such as the first of two approvals."""
    amount = proposal.lowered_to or proposal.assessment.amount
    ctx.record(
        "action",
        by,
        text,
        action=proposal.id,
        type=proposal.kind,
        subject=proposal.subject,
        decision=decision,
        stage=proposal.stage,
        confirmed=True,
        amount=str(amount) if amount else None,
    )


def record_late_failure(ctx: TicketContext, proposal: Proposal) -> None:
    """Dated as the payment was, so that a report which counts the payment counts this too."""
    details = {"action": proposal.id, "type": proposal.kind, "stage": "failed"}
    entry = TimelineEntry(at=proposal.since, kind="action", details=details)
    ctx.changes.writes += counting(ctx.ticket, entry)
