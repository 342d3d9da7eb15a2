"""Makes a reserved write once. While an attempt's outcome is in doubt, nothing is sent."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from baton.actions import AnyAction, Receipt
from baton.clock import Clock
from baton.errors import OutcomeUnknown, Refused, Unavailable
from tools.dependency import Dependency
from tools.fence import Fence
from tools.ledger import Entry, Ledger
from tools.request import Request

FOREVER = datetime.max.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Write:
    request: Request
    action: AnyAction
    dependency: Dependency
    ledger: Ledger
    fence: Fence
    clock: Clock

    async def send(self) -> Receipt:
        """Raise Refused or Unavailable only when nothing has happened, else OutcomeUnknown."""
        try:
            return await self.dependency.retried(self._find_out_or_attempt)
        except OutcomeUnknown as doubt:
            if receipt := await self.find_out():
                return receipt
            raise Unavailable(str(doubt), retry_after=doubt.retry_after) from doubt

    async def find_out(self) -> Receipt | None:
        """The latest receipt, or None when it is certain that nothing has happened."""
        entry = await self._entry()
        if not entry.may_have_happened or (entry.receipt and entry.receipt.status != "pending"):
            return entry.receipt
        # Read before asking: an answer of "nothing" speaks only for the moment it was asked.
        asked_at = self.clock.now()
        try:
            receipt = await self._look_up()
        except Unavailable as fault:
            if entry.receipt:
                return entry.receipt
            raise OutcomeUnknown(str(fault), retry_after=fault.retry_after) from fault
        if receipt := receipt or entry.receipt:
            return await self._keep(receipt)
        if entry.in_doubt_until and asked_at < entry.in_doubt_until:
            raise OutcomeUnknown("no receipt came, and the look-up has found none so far")
        await self._note(in_doubt_until=None)
        return None

    async def may_have_happened(self) -> bool:
        return (await self._entry()).may_have_happened

    async def finish(self) -> None:
        await self._note(state="done", in_doubt_until=None)

    async def release(self) -> None:
        await self.ledger.release(self.fence, self.action.target(self._params), self.request.id)

    async def _find_out_or_attempt(self) -> Receipt:
        if receipt := await self.find_out():
            return receipt
        attempts = (await self._entry()).attempts + 1
        settle = timedelta(seconds=self.dependency.options.settle_seconds)
        try:
            receipt = await self.dependency.once(
                lambda: self.action.execute(self._params, self.request.id),
                record_write=lambda: self._note(
                    attempts=attempts, in_doubt_until=self.clock.now() + settle
                ),
            )
        except OutcomeUnknown as doubt:
            if doubt.accepted:
                await self._note(in_doubt_until=FOREVER)
            elif not doubt.still_running:
                await self._note(in_doubt_until=self.clock.now())
            raise
        except Unavailable:
            await self._note(in_doubt_until=None)
            raise
        except Refused:
            await self._note(in_doubt_until=self.clock.now() if attempts > 1 else None)
            # A repeat may be refused for the very reason that an earlier attempt went through.
            if receipt := await self.find_out():
                return receipt
            raise
        return await self._keep(receipt)

    async def _look_up(self) -> Receipt | None:
        return await self.dependency.once(
            lambda: self.action.look_up(self._params, self.request.id)
        )

    async def _keep(self, receipt: Receipt) -> Receipt:
        await self._note(receipt=receipt, in_doubt_until=None)
        return receipt

    async def _note(self, **changes: object) -> None:
        await self.ledger.update(self.fence, (await self._entry()).model_copy(update=changes))

    async def _entry(self) -> Entry:
        entry = await self.ledger.entry(self.action.target(self._params), self.request.id)
        if entry is None:
            await self.fence.write()  # a successor that released it explains the absence
            raise LookupError(f"the ledger holds no reservation for {self.request.id}")
        return entry

    @property
    def _params(self) -> Any:
        return self.action.params.model_validate(self.request.params)
