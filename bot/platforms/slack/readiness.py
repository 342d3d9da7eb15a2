"""Retries the start-up checks of Slack until they have passed once."""

import asyncio
from collections.abc import Awaitable, Callable
from time import monotonic

import structlog

from baton.errors import SetupError, Unavailable

log = structlog.get_logger()
# However many events wait, Slack is asked no more often than this.
AFTER_OUTAGE_SECONDS = 1.0
AFTER_REFUSAL_SECONDS = 5.0


class Readiness:
    def __init__(self, check: Callable[[], Awaitable[None]]) -> None:
        """`check` raises Unavailable for an outage, and SetupError for a wrong setting."""
        self.fault: str | None = "Slack has not been checked yet"
        self._check = check
        self._again_at = float("-inf")
        self._checking = asyncio.Lock()

    async def at_start(self) -> None:
        """A wrong setting stops the start, and an outage does not."""
        try:
            await self._check()
        except Unavailable as outage:
            self._note_outage(outage)
        else:
            self.fault = None

    async def __call__(self) -> None:
        """Return once the checks have passed, or else try them and raise Unavailable."""
        if self.fault:
            async with self._checking:
                if self.fault and monotonic() >= self._again_at:
                    await self._try_again()
        if self.fault:
            raise Unavailable(self.fault)

    async def _try_again(self) -> None:
        try:
            await self.at_start()
        except SetupError as refusal:
            self._note(f"Slack is not in use. {refusal}", AFTER_REFUSAL_SECONDS)
        if not self.fault:
            log.info("Slack has answered, and its token and channels are in order")

    def _note_outage(self, outage: Unavailable) -> None:
        self._note(
            f"Slack has not answered the start-up checks ({outage}), and Baton keeps trying. If "
            "this lasts, check the network, and SLACK_API_URL if you have set it.",
            outage.retry_after or AFTER_OUTAGE_SECONDS,
        )

    def _note(self, fault: str, pause: float) -> None:
        if fault != self.fault:
            log.error(fault)
        self.fault, self._again_at = fault, monotonic() + pause
