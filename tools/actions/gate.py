"""The gate before every write: the target as it is now, the ledger and the policy, together."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Literal

from baton.actions import AnyAction, Assessment, Exposure, Ruling, digest
from baton.wording import Wording
from tools.actions.autonomy import Autonomy
from tools.actions.ledger import Ledger, LedgerEntry, LedgerSnapshot
from tools.actions.request import Request
from tools.fence import Fence

Reservation = Literal["waiting", "approved", "automatic"]
REFUND_REJECTED = "Staff rejected a refund on this order"
REJECTED = "Staff rejected an earlier request like this"


class Gate:
    def __init__(self, actions: Mapping[str, AnyAction], ledger: Ledger, autonomy: Autonomy):
        self._actions = actions
        self._ledger = ledger
        self._autonomy = autonomy

    async def assess(
        self,
        fence: Fence,
        request: Request,
        say: Wording,
        reserve_as: Callable[[Assessment], Reservation | None] = lambda _: None,
    ) -> Assessment:
        """Rule on a request, and reserve its amount atomically with that ruling if told to."""
        action = self._actions[request.kind].serving(request.customer, say)
        params = action.params.model_validate(request.params)
        target = action.target(request.customer, params)

        # The ledger is read first, so that each write marked done already shows in the target.
        entries = await self._ledger.entries(target)
        done_before = {e.id for e in entries if e.state == "done"}
        is_reserved = any(e.id == request.id for e in entries)
        subject = await action.load(request.customer, params)
        while True:
            snapshot = await self._ledger.snapshot(request.id, request.kind, target, request.handle)
            exposure = replace(_exposure(snapshot, done_before, request), is_reserved=is_reserved)
            assessment = action.assess(params, subject, exposure, request.asked_at)
            ruling = self._autonomy.limit(
                request.kind,
                _after_rejections(assessment.ruling, snapshot, request, action),
                assessment.amount,
                paused=snapshot.paused,
                today=snapshot.today,
            )
            assessment = assessment.model_copy(update={"ruling": ruling})
            reservation = reserve_as(assessment)
            if reservation is None:
                return assessment
            entry = LedgerEntry(
                id=request.id,
                kind=request.kind,
                target=target,
                customer=request.handle,
                amount=assessment.amount,
                digest=digest(assessment.params),
                state="waiting" if reservation == "waiting" else "under_way",
                automatic=reservation == "automatic",
            )
            if await self._ledger.reserve(fence, entry, snapshot):
                return assessment


def _exposure(snapshot: LedgerSnapshot, done_before: set[str], request: Request) -> Exposure:
    claims = tuple(
        replace(entry.claim, state="under_way")
        if entry.state == "done" and entry.id not in done_before
        else entry.claim
        for entry in snapshot.entries
        if entry.state != "rejected"
        and not (entry.id == request.replaces and entry.state == "waiting")
    )
    return Exposure(claims, snapshot.automatic)


def _after_rejections(
    ruling: Ruling, snapshot: LedgerSnapshot, request: Request, action: AnyAction
) -> Ruling:
    """After a rejection, a similar request goes to staff instead of passing automatically."""
    if ruling.decision != "auto_approve" or request.by_staff:
        return ruling
    lasts = action.rejection_lasts
    for entry in snapshot.entries:
        has_lapsed = lasts and entry.rejected_at and entry.rejected_at + lasts < request.asked_at
        if entry.state == "rejected" and entry.kind == request.kind and not has_lapsed:
            row = REFUND_REJECTED if request.kind == "refund" else REJECTED
            return ruling.model_copy(update={"decision": "needs_approval", "row": row})
    return ruling
