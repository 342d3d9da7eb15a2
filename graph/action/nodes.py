"""The action graph's nodes. docs/contributing/architecture.md has its picture.

`execute` is the only node with an outside effect. The only way in is `recheck`, but for an action
of several steps, which `verify` sends back there to finish or undo what it has begun.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal

from langgraph.runtime import Runtime
from langgraph.types import Command, interrupt

from baton.actions import AnyAction, Assessment, Receipt, Ruling
from baton.clock import Clock
from baton.errors import NotFound, Outage, OutcomeUnknown, PartlyDone, Refused, Unavailable
from baton.wording import Wording
from graph.action.state import ENDINGS, ActionContext, ActionState, Progress, Resume
from graph.trail import RESTART
from tools.actions.gate import Gate, Reservation
from tools.actions.ledger import Ledger
from tools.actions.request import Request
from tools.actions.steps import Steps
from tools.actions.write import Write
from tools.calls.dependency import Dependency
from tools.plugins.actions import InvalidParameters

Run = Runtime[ActionContext]
BY_HAND = "by-hand"  # the id of a receipt that a person gave
# How much longer a receipt is watched while the back end will not say that it has held.
GRACE = timedelta(days=7)
MARKED_BY_STAFF = {
    "mark_done": Receipt(id=BY_HAND, status="succeeded"),
    "mark_failed": Receipt(id=BY_HAND, status="failed"),
}


class NodeState:
    """One node's view of the state, and the difference that it returns."""

    def __init__(self, node: str, state: ActionState) -> None:
        self.request = Request.model_validate(state["request"])
        self.progress = Progress.model_validate(state["progress"])
        self._update: dict[str, Any] = {"path": [node]}

    def wait_for_decision(self) -> Resume:
        decision = Resume.model_validate(interrupt(self.progress.stage))
        path = [RESTART, *self._update["path"]]
        self._update |= {"event_id": decision.event_id, "verb": decision.verb, "path": path}
        return decision

    def set_params(self, params: dict[str, Any]) -> None:
        request = self.request.model_copy(update={"params": params})
        self._update["request"] = request.model_dump(mode="json")

    def to(self, node: str, **changes: object) -> Command[Any]:
        progress = self.progress.model_copy(update=changes).model_dump(mode="json")
        return Command(goto=node, update=self._update | {"progress": progress})

    def held_up(self, fault: Unavailable | OutcomeUnknown) -> Command[Any]:
        return self.to(
            "wait",
            stage="delayed" if isinstance(fault, Unavailable) else "unsure",
            cause=str(fault),
            outage=isinstance(fault, Outage),
            retry_after=fault.retry_after,
        )

    def left_partly_done(self, fault: PartlyDone) -> Command[Any]:
        return self.to("wait", stage="unsure", partly_done=True, cause=str(fault))

    def with_receipt(self, receipt: Receipt) -> Command[Any]:
        stage = {"succeeded": "done", "pending": "pending", "failed": "failed"}[receipt.status]
        return self.to("settle", stage=stage, receipt=receipt, cause="", retry_after=None)


@dataclass(frozen=True)
class ActionNodes:
    actions: Mapping[str, AnyAction]
    dependency_of: Callable[[str], Dependency]
    gate: Gate
    ledger: Ledger
    clock: Clock

    async def policy(
        self, state: ActionState, runtime: Run
    ) -> Command[Literal["confirm", "recheck", "wait", "settle"]]:
        """Rule on the request before asking, so that nobody confirms what cannot be done."""
        step, say = NodeState("policy", state), runtime.context.say
        try:
            assessment = await self.gate.assess(runtime.context.fence, step.request, say)
        except Unavailable as fault:
            if step.request.by_staff:  # it would wait with no card, and staff would start another
                return step.to("settle", stage="failed", cause=str(fault))
            return step.held_up(fault)
        except NotFound as lack:
            return step.to("settle", stage="denied", cause=_why(lack, say))
        if assessment.ruling.decision == "deny":
            cause = assessment.ruling.reason
            return step.to("settle", stage="denied", assessment=assessment, cause=cause)
        step.set_params(assessment.params)
        if step.request.by_staff:
            return step.to("recheck", confirmed=True, assessment=assessment)
        return step.to("confirm", stage="confirming", assessment=assessment)

    async def confirm(self, state: ActionState) -> Command[Literal["recheck", "settle"]]:
        step = NodeState("confirm", state)
        decision = step.wait_for_decision()
        if decision.verb == "confirm":
            return step.to("recheck", confirmed=True)
        return step.to("settle", stage=ENDINGS[decision.verb])

    async def recheck(
        self, state: ActionState, runtime: Run
    ) -> Command[Literal["approve", "execute", "wait", "settle"]]:
        """Read the target and the policy again, and reserve the amount with the ruling."""
        step, say = NodeState("recheck", state), runtime.context.say
        before = step.progress
        try:
            assessment = await self.gate.assess(
                runtime.context.fence, step.request, say, lambda now: _reservation(before, now)
            )
        except Unavailable as fault:
            still_for_staff = before.stage == "approving" and not before.approved
            return step.to("approve") if still_for_staff else step.held_up(fault)
        except NotFound as lack:
            return step.to("settle", stage="void", cause=_why(lack, say))
        if assessment.ruling.decision != "deny":
            step.set_params(assessment.params)  # a cancellation repays what is left now
        match _reservation(before, assessment):
            case None if assessment.ruling.provisional:
                if before.stage == "approving" and not before.approved:
                    return step.to("approve")
                return step.held_up(Unavailable(assessment.ruling.reason))
            case None:
                cause = assessment.ruling.reason
                return step.to("settle", stage="void", assessment=assessment, cause=cause)
            case "waiting":
                return _ask_staff(step, assessment, say)
            case _:
                # Once approved, it keeps the policy row that sent it to staff.
                if before.approved and before.assessment:
                    assessment = assessment.model_copy(update={"ruling": before.assessment.ruling})
                return step.to("execute", assessment=assessment)

    async def approve(self, state: ActionState) -> Command[Literal["recheck", "settle"]]:
        step = NodeState("approve", state)
        decision = step.wait_for_decision()
        if decision.verb in ENDINGS:
            return step.to("settle", stage=ENDINGS[decision.verb])
        if decision.verb == "mark_done":  # in shadow mode, where Baton itself makes nothing
            return step.with_receipt(MARKED_BY_STAFF[decision.verb])
        if decision.amount is not None:
            action = self.actions[step.request.kind]
            params = action.lowered(action.params(**step.request.params), decision.amount)
            step.set_params(params.model_dump(mode="json"))
        if decision.verb == "check":
            return step.to("recheck", approved=False)
        # A new version, so that a Reject pressed at the same moment cannot apply to a later card.
        return step.to("recheck", approved=True, version=step.progress.version + 1)

    async def execute(
        self, state: ActionState, runtime: Run
    ) -> Command[Literal["recheck", "wait", "settle"]]:
        step = NodeState("execute", state)
        write = self._write(step, runtime)
        if not await write.may_have_happened():
            objection = runtime.context.objection
            if objection == "withdrawn":
                return step.to("settle", stage="withdrawn")
            if objection == "edited":
                return step.to("settle", stage="replaced")
            if objection == "unlinked":
                return step.to("settle", stage="void", cause=runtime.context.say("denied.gone"))
            if objection == "shadow" or (objection == "taken_over" and not step.progress.approved):
                return step.to("recheck", needs_staff=True, approved=False)
        try:
            return step.with_receipt(await write.send())
        except Refused as refusal:
            return step.to("settle", stage="failed", cause=str(refusal))
        except (Unavailable, OutcomeUnknown) as fault:
            return step.held_up(fault)
        except PartlyDone as fault:
            return step.left_partly_done(fault)

    async def wait(self, state: ActionState) -> Command[Literal["policy", "verify", "settle"]]:
        step = NodeState("wait", state)
        decision = step.wait_for_decision()
        if decision.verb in ENDINGS:
            return step.to("settle", stage=ENDINGS[decision.verb])
        return step.to("verify" if step.progress.confirmed else "policy")

    async def verify(
        self, state: ActionState, runtime: Run
    ) -> Command[Literal["recheck", "execute", "wait", "settle", "__end__"]]:
        """Look the outcome up. Staff's mark counts only if the back end gives no receipt."""
        step = NodeState("verify", state)
        if step.progress.stage == "delayed":
            return step.to("recheck")
        if step.progress.stage == "done":
            return await self._watch(step, runtime.context.say)
        write, marked = self._write(step, runtime), MARKED_BY_STAFF.get(state["verb"])
        if step.progress.partly_done:
            return step.with_receipt(marked) if marked else step.to("wait")
        try:
            receipt = await write.find_out()
        except PartlyDone as fault:
            return step.left_partly_done(fault)
        except OutcomeUnknown as doubt:
            if marked is None:
                return step.held_up(doubt)
            receipt = None
        if marked and receipt is None:
            receipt = await write.settle_by_hand(marked)
        if receipt:
            return step.with_receipt(receipt)
        if await write.is_midway():
            return step.to("execute")
        return step.to("recheck", stage="delayed")

    async def settle(
        self, state: ActionState, runtime: Run
    ) -> Command[Literal["wait", "settle", "__end__"]]:
        """Record the payment, or give the reservation back."""
        step = NodeState("settle", state)
        if step.progress.stage == "pending":
            return step.to("wait")
        if step.progress.stage == "done":
            await self._write(step, runtime).finish()
            days = self.actions[step.request.kind].can_fail_for_days
            if days and step.progress.receipt != MARKED_BY_STAFF["mark_done"]:
                return step.to("wait", watch_until=self.clock.now() + timedelta(days=days))
        elif step.progress.confirmed:
            write = self._write(step, runtime)
            if step.progress.stage != "failed" and (receipt := await write.recover_receipt()):
                return step.with_receipt(receipt)  # it is too late to refuse what was paid
            await write.release()
            if step.progress.stage == "rejected":
                target = self._target(step.request)
                await self.ledger.note_rejection(runtime.context.fence, target, step.request)
        return step.to("__end__")

    async def _watch(self, step: NodeState, say: Wording) -> Command[Any]:
        """Ask whether what succeeded still stands."""
        request, until = step.request, step.progress.watch_until
        action = self.actions.get(request.kind)  # the shop may have been changed since
        if not (until and action and action.can_fail_for_days):
            return step.to("__end__", watch_until=None)
        calls = action.calls(request.customer, action.params.model_validate(request.params))
        receipt = None
        if look_up := calls[-1].look_up:
            with suppress(Unavailable, PartlyDone):
                dependency = self.dependency_of(action.dependency)
                receipt = await dependency.once(lambda: look_up(request.id))
        if receipt and receipt.status == "failed":
            late = {"failed_late": True, "watch_until": None, "cause": say("late.cause")}
            return step.to("settle", stage="failed", receipt=receipt, **late)
        has_held = receipt is not None and receipt.status == "succeeded"
        if self.clock.now() < (until if has_held else until + GRACE):
            return step.to("wait")
        return step.to("__end__", watch_until=None)

    def _target(self, request: Request) -> str:
        action = self.actions[request.kind]
        return action.target(request.customer, action.params.model_validate(request.params))

    def _write(self, step: NodeState, runtime: Run) -> Write | Steps:
        request, action = step.request, self.actions[step.request.kind]
        params = action.params.model_validate(request.params)
        calls = action.calls(request.customer, params)
        write = Write(
            key=request.id,
            target=self._target(request),
            call=calls[0],
            asked_at=request.asked_at,
            dependency=self.dependency_of(action.dependency),
            ledger=self.ledger,
            fence=runtime.context.fence,
            clock=self.clock,
        )
        return Steps(write, calls, self.ledger, write.fence) if len(calls) > 1 else write


def _why(lack: NotFound, say: Wording) -> str:
    return str(lack) if isinstance(lack, InvalidParameters) else say("denied.gone")


def _reservation(progress: Progress, now: Assessment) -> Reservation | None:
    decision = now.ruling.decision
    if decision == "deny":
        return None
    if progress.approved:
        return "waiting" if _is_more_than_approved(now, progress.assessment) else "approved"
    return "automatic" if decision == "auto_approve" and not progress.needs_staff else "waiting"


def _is_more_than_approved(now: Assessment, shown: Assessment | None) -> bool:
    if shown is None:
        return True
    newly_escalated = now.ruling.decision == "escalate" and shown.ruling.decision != "escalate"
    has_risen = bool(now.amount and shown.amount and now.amount.amount > shown.amount.amount)
    is_for_others = bool(now.ruling.approver) and now.ruling.approver != shown.ruling.approver
    is_paid_elsewhere = now.paid_elsewhere > shown.paid_elsewhere
    return newly_escalated or has_risen or is_for_others or is_paid_elsewhere


def _ask_staff(step: NodeState, assessment: Assessment, say: Wording) -> Command[Any]:
    before = step.progress
    shown = before.assessment if before.stage == "approving" and not before.approved else None
    if assessment.ruling.decision == "auto_approve":
        # Once it is with staff it stays with them, whatever the policy would now allow.
        ruling = Ruling(decision="needs_approval", row=say("approval.stepped_in"))
        if before.version and before.assessment:
            ruling = before.assessment.ruling
        assessment = assessment.model_copy(update={"ruling": ruling})
    unchanged = not _is_more_than_approved(assessment, shown)
    return step.to(
        "approve",
        stage="approving",
        assessment=assessment,
        version=before.version if unchanged else before.version + 1,
        needs_staff=True,
        approved=False,
    )
