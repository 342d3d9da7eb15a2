"""The one layer that times out and retries calls to an outside system."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Self, TypeVar

import tenacity
from pydantic import Field, model_validator

from baton.errors import (
    MalformedRecord,
    NotFound,
    Outage,
    OutcomeUnknown,
    PartlyDone,
    Refused,
    Unavailable,
)
from baton.model import Options
from tools.calls.breaker import Breaker
from tools.calls.deadline import finish_by

T = TypeVar("T")
TRIES = 3


class CallOptions(Options):
    timeout_seconds: float = Field(5, gt=0)
    backoff_seconds: float = Field(0.25, ge=0)
    # How long after it was sent an unanswered write may still take effect. Until then a look-up
    # that finds nothing proves nothing.
    settle_seconds: float = Field(20, gt=0)

    @model_validator(mode="after")
    def _settles_after_the_timeout(self) -> Self:
        if self.settle_seconds <= self.timeout_seconds:
            raise ValueError("settle_seconds must be more than timeout_seconds")
        return self


@dataclass(frozen=True)
class Dependency:
    breaker: Breaker
    options: CallOptions
    ignores_open_breaker: bool = False

    @property
    def settle_time(self) -> timedelta:
        return timedelta(seconds=self.options.settle_seconds)

    async def read(self, call: Callable[[], Awaitable[T]]) -> T:
        return await self.retried(lambda: self.once(call))

    async def retried(self, attempt: Callable[[], Awaitable[T]]) -> T:
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception(self._is_worth_retrying),
            stop=tenacity.stop_after_attempt(TRIES),
            wait=self._backoff,
            reraise=True,
        )

        async def run() -> T:  # tenacity awaits only what is declared async
            return await attempt()

        return await retrying(run)

    async def once(
        self,
        call: Callable[[], Awaitable[T]],
        *,
        record_write: Callable[[], Awaitable[None]] | None = None,
    ) -> T:
        """One call through the breaker. For a write, `record_write` notes the attempt first."""
        admission = "closed" if self.ignores_open_breaker else await self.breaker.admit()
        probe = admission == "probe"
        # The clock starts before the attempt is recorded: a worker that is paused after recording
        # then wakes to a time-out, instead of sending what its successor has sent.
        deadline = asyncio.get_running_loop().time() + self.options.timeout_seconds
        if record_write:
            await record_write()
        try:
            result = await self._with_deadline(
                deadline, call, OutcomeUnknown if record_write else Unavailable
            )
        except (NotFound, Refused, MalformedRecord, PartlyDone):
            await self.breaker.record(probe=probe, failure=None)
            raise
        except (Unavailable, OutcomeUnknown) as fault:
            is_open = await self.breaker.record(probe=probe, failure=str(fault))
            if is_open and isinstance(fault, Unavailable):
                raise Outage(str(fault), retry_after=fault.retry_after) from fault
            raise
        if admission != "clean":
            await self.breaker.record(probe=probe, failure=None)
        return result

    async def optional(self, call: Callable[[], Awaitable[T]]) -> T | None:
        """A read that the caller can do without. Its failure does not count against the breaker."""
        if await self.breaker.is_open():
            return None
        deadline = asyncio.get_running_loop().time() + self.options.timeout_seconds
        try:
            return await self._with_deadline(deadline, call, Unavailable)
        except Unavailable:
            return None

    async def _with_deadline(
        self,
        deadline: float,
        call: Callable[[], Awaitable[T]],
        timeout_error: Callable[[str], Exception],
    ) -> T:
        try:
            return await finish_by(deadline, call)
        except TimeoutError:
            name, seconds = self.breaker.dependency, self.options.timeout_seconds
            raise timeout_error(f"the {name} did not answer within {seconds:g} s") from None

    def _is_worth_retrying(self, error: BaseException) -> bool:
        is_final = isinstance(error, Outage | MalformedRecord)
        if is_final or not isinstance(error, Unavailable | OutcomeUnknown):
            return False
        # A longer wait is left to a timer, so that the customer hears something now.
        return (error.retry_after or 0) <= self.options.timeout_seconds

    def _backoff(self, state: tenacity.RetryCallState) -> float:
        error = state.outcome.exception() if state.outcome else None
        least = self.options.backoff_seconds
        backoff = tenacity.wait_random_exponential(multiplier=2 * least, min=least)
        return max(backoff(state), getattr(error, "retry_after", None) or 0)
