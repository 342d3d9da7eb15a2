"""An action of several steps. Each is a write of its own, and a failure undoes those before it.

Redis: the steps and their undoings are entries of the ledger, under a target of their own.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from baton.actions import Call, Receipt
from baton.errors import OutcomeUnknown, PartlyDone, Refused, Unavailable
from tools.dependency import Dependency
from tools.ledger import Entry
from tools.write import FOREVER, Write


@dataclass(frozen=True)
class Steps:
    """Used as a Write is. Going over it again repeats nothing: each step keeps its receipt."""

    whole: Write  # holds the action's reservation
    calls: Sequence[Call]

    async def send(self) -> Receipt:
        finished: list[Write] = []
        for step in await self._steps():
            try:
                receipt = await step.send()
            except OutcomeUnknown as doubt:
                raise _about(step, finished, doubt) from doubt
            except (Refused, Unavailable) as fault:
                if not finished:
                    await self.whole.note(in_doubt_until=None)
                    raise
                # Kept with its cause, so that a replay does not make it once the others are undone.
                receipt = await step.keep(Receipt(id=str(fault), status="failed"))
            if receipt.status == "failed" and finished:
                failure = f"{step.call.name} failed ({receipt.id})"
                await self._undo(finished, failure)
                raise Refused(f"{failure}, so this was undone: {_names(finished)}")
            if receipt.status != "succeeded":
                return receipt
            finished.append(step)
        return await self.whole.keep(receipt)

    async def find_out(self) -> Receipt | None:
        """None where nothing is in doubt, and there is more to make or to undo."""
        finished: list[Write] = []
        for step in await self._steps():
            try:
                receipt = await step.find_out()
            except OutcomeUnknown as doubt:
                raise _about(step, finished, doubt) from doubt
            if receipt is None or receipt.status != "succeeded":
                return None if receipt and receipt.status == "failed" and finished else receipt
            finished.append(step)
        return None

    async def take_word(self, word: Receipt) -> Receipt | None:
        for step in await self._steps():
            entry = await step.entry()
            if entry.in_doubt_until or (entry.receipt and entry.receipt.status == "pending"):
                await step.keep(word)
        return None if await self.is_midway() else word

    async def may_have_happened(self) -> bool:
        return any(entry.may_have_happened for entry in await self._entries())

    async def is_midway(self) -> bool:
        receipts = (entry.receipt for entry in await self._entries())
        return any(receipt and receipt.status == "succeeded" for receipt in receipts)

    async def finish(self) -> None:
        await self.whole.finish()

    async def release(self) -> None:
        await self.whole.release()

    async def _undo(self, finished: list[Write], failure: str) -> None:
        """Last first. It stops at a failure, since what is left may depend on that step."""
        for count in range(len(finished), 0, -1):
            if hindrance := await self._undo_one(finished[count - 1]):
                raise PartlyDone(
                    f"{failure}, and undoing {finished[count - 1].call.name} failed too "
                    f"({hindrance}). Still in place: {_names(finished[:count])}"
                )

    async def _undo_one(self, step: Write) -> str | None:
        if (undo := step.call.undo) is None:
            return "it has no undo"

        async def execute(key: str) -> Receipt:
            await undo(step.key)
            return Receipt(id=key, status="succeeded")

        # The step that failed may have opened the breaker, though this one's system is well.
        insisting = Dependency(step.dependency.breaker, step.dependency.options, insists=True)
        undoing = await self._entered(f"{step.key}-undo", Call(step.call.name, execute))
        try:
            await replace(undoing, dependency=insisting).send()
        except (Refused, Unavailable, OutcomeUnknown) as fault:
            return str(fault)
        return None

    async def _steps(self) -> list[Write]:
        # Should a deployment leave the action with one step or none, it still counts as begun.
        await self.whole.note(in_doubt_until=FOREVER)
        numbered = enumerate(self.calls, start=1)
        return [await self._entered(f"{self.whole.key}-{n}", call) for n, call in numbered]

    async def _entered(self, key: str, call: Call) -> Write:
        whole = self.whole
        entry = await whole.ledger.entry(self._target, key)
        if entry is None or not entry.may_have_happened:
            blank = Entry(
                id=key,
                kind=call.name,
                target=self._target,
                customer="",
                amount=None,
                state="under_way",
                attempts=entry.attempts if entry else 0,
            )
            await whole.ledger.update(whole.fence, blank)
        elif entry.kind != call.name:
            raise PartlyDone(f"its steps were changed after {entry.kind} had been sent")
        return replace(whole, key=key, target=self._target, call=call)

    async def _entries(self) -> tuple[Entry, ...]:
        return await self.whole.ledger.entries(self._target)

    @property
    def _target(self) -> str:
        return f"steps:{self.whole.key}"


def _about(step: Write, finished: list[Write], doubt: OutcomeUnknown) -> OutcomeUnknown:
    so_far = f". Done so far: {_names(finished)}" if finished else ""
    cause = f"in doubt is the step {step.call.name} (key {step.key}): {doubt}{so_far}"
    return OutcomeUnknown(cause, retry_after=doubt.retry_after)


def _names(steps: list[Write]) -> str:
    return ", ".join(step.call.name for step in steps)
