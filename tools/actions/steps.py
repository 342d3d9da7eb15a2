"""An action of several steps. Each is a write of its own, and a failure undoes those before it.

Redis: the steps and their undoings are entries of the ledger, under a target of their own.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from baton.actions import Call, Receipt
from baton.errors import OutcomeUnknown, PartlyDone, Refused, Unavailable
from tools.actions.ledger import Ledger, LedgerEntry
from tools.actions.write import FOREVER, Write
from tools.fence import Fence

R = TypeVar("R", bound=Receipt | None)
STEPS = "steps:"  # the prefix of their target in the ledger
UNDO = "-undo"


@dataclass(frozen=True)
class Steps:
    """Has the methods of a Write. Running it again is safe, since each step keeps its receipt."""

    whole: Write  # holds the action's reservation
    calls: Sequence[Call]
    ledger: Ledger
    fence: Fence

    async def send(self) -> Receipt:
        finished, receipt = await self._each_step(self._send_step)
        if receipt.status == "failed" and finished:
            failure = f"{self.calls[len(finished)].name} failed ({receipt.id})"
            await self._undo(finished, failure)
            raise Refused(f"{failure}, so this was undone: {_names(finished)}")
        return await self.whole.keep(receipt) if receipt.status == "succeeded" else receipt

    async def find_out(self) -> Receipt | None:
        """None where nothing is in doubt, and there is more to make or to undo."""
        finished, receipt = await self._each_step(lambda step, _: step.find_out())
        return None if receipt and receipt.status != "pending" and finished else receipt

    async def settle_by_hand(self, verdict: Receipt) -> Receipt | None:
        """Staff's verdict is about the step that was sent and has no outcome, never the rest."""
        steps, entries = await self._steps(), await self._entries()
        for step in steps:
            entry = entries[step.key]
            if entry.attempts and (entry.receipt is None or entry.receipt.status == "pending"):
                await step.keep(verdict)
        return None if await self.is_midway() else verdict

    async def recover_receipt(self) -> None:
        return None

    async def may_have_happened(self) -> bool:
        sent = any(entry.may_have_happened for entry in (await self._entries()).values())
        return sent or await self._was_sent_whole()

    async def is_midway(self) -> bool:
        receipts = (entry.receipt for entry in (await self._entries()).values())
        return any(receipt and receipt.status == "succeeded" for receipt in receipts)

    async def finish(self) -> None:
        await self._close()
        await self.whole.finish()

    async def release(self) -> None:
        await self._close()
        await self.whole.release()

    async def _each_step(
        self, visit: Callable[[Write, list[Write]], Awaitable[R]]
    ) -> tuple[list[Write], R]:
        """Go on until a step has not succeeded. Give those that have, and the last receipt."""
        finished: list[Write] = []
        for step in await self._steps():
            try:
                receipt = await visit(step, finished)
            except OutcomeUnknown as unknown:
                so_far = f". Done so far: {_names(finished)}" if finished else ""
                cause = f"the step {step.call.name} (key {step.key}) is in doubt: {unknown}{so_far}"
                raise OutcomeUnknown(cause, retry_after=unknown.retry_after) from unknown
            if receipt is None or receipt.status != "succeeded":
                break
            finished.append(step)
        return finished, receipt

    async def _send_step(self, step: Write, finished: list[Write]) -> Receipt:
        try:
            return await step.send()
        except (Refused, Unavailable) as fault:
            if not finished:
                await self.whole.note(in_doubt_until=None)
                raise
            # Recorded as failed, so that a replay does not send it once the others are undone.
            return await step.keep(Receipt(id=str(fault), status="failed"))

    async def _close(self) -> None:
        """Mark every step done, since `baton forget` erases only such entries."""
        for entry in (await self._entries()).values():
            done = entry.model_copy(update={"state": "done"})
            await self.ledger.update(self.fence, done)

    async def _was_sent_whole(self) -> bool:
        """Whether it was sent as a single write, before a deployment split it into steps."""
        entry = await self.whole.entry()
        return bool(entry.attempts and entry.may_have_happened)

    async def _undo(self, finished: list[Write], failure: str) -> None:
        """Last first. It stops at a failure, since what is left may depend on that step."""
        for count in range(len(finished), 0, -1):
            if problem := await self._undo_one(finished[count - 1]):
                raise PartlyDone(
                    f"{failure}, and undoing {finished[count - 1].call.name} failed too "
                    f"({problem}). Still in place: {_names(finished[:count])}"
                )

    async def _undo_one(self, step: Write) -> str | None:
        if (undo := step.call.undo) is None:
            return "it has no undo"

        async def execute(key: str) -> Receipt:
            await undo(step.key)
            return Receipt(id=key, status="succeeded")

        # The step that failed may have opened the breaker, though this step's system is up.
        despite_breaker = replace(step.dependency, ignores_open_breaker=True)
        [undoing] = await self._reserve({step.key + UNDO: Call(step.call.name, execute)})
        try:
            await replace(undoing, dependency=despite_breaker).send()
        except OutcomeUnknown as unknown:
            return f"{unknown}; it may have worked, so check"
        except (Refused, Unavailable) as fault:
            return str(fault)
        return None

    async def _steps(self) -> list[Write]:
        keys = [f"{self.whole.key}-{n}" for n in range(1, len(self.calls) + 1)]
        entries = await self._entries()
        sent = {key.removesuffix(UNDO) for key, entry in entries.items() if entry.may_have_happened}
        if sent - set(keys) or await self._was_sent_whole():
            raise PartlyDone("its steps were changed after it had been sent")
        # Marked as begun, in case a later deployment turns the action into a single write.
        await self.whole.note(in_doubt_until=FOREVER)
        return await self._reserve(dict(zip(keys, self.calls, strict=True)))

    async def _reserve(self, calls: dict[str, Call]) -> list[Write]:
        """Give each call a ledger entry under its key, unless it may have been sent already."""
        whole, entries = self.whole, await self._entries()
        customer = (await whole.entry()).customer
        for key, call in calls.items():
            entry = entries.get(key)
            if entry is None or not entry.may_have_happened:
                blank = LedgerEntry(
                    id=key,
                    kind=call.name,
                    target=self._target,
                    customer=customer,
                    amount=None,
                    state="under_way",
                    **(entry.history if entry else {}),
                )
                await self.ledger.update(self.fence, blank)
            elif entry.kind != call.name:
                raise PartlyDone(f"its steps were changed after {entry.kind} had been sent")
        return [replace(whole, key=key, target=self._target, call=calls[key]) for key in calls]

    async def _entries(self) -> dict[str, LedgerEntry]:
        return {entry.id: entry for entry in await self.ledger.entries(self._target)}

    @property
    def _target(self) -> str:
        return STEPS + self.whole.key


def _names(steps: list[Write]) -> str:
    return ", ".join(step.call.name for step in steps)
