"""What the stand-ins for a shop, a tracker and a model do with each call: log it, and any fault."""

import asyncio
from collections.abc import Callable

from fastapi import Request, Response
from fastapi.responses import JSONResponse

from bot.lab.sandbox.faults import (
    ApiError,
    Delay,
    Fault,
    FaultQueue,
    Intercept,
    LostReply,
    RateLimited,
    ServerError,
)
from bot.lab.sandbox.gateway import hang_up
from bot.lab.sandbox.model import Json, LoggedCall


class Errors:
    """How one API words its failures."""

    def rate_limited(self, seconds: int) -> Response:
        return JSONResponse({"message": "slow down"}, 429, {"Retry-After": str(seconds)})

    def refused(self, error: str) -> Response:
        return JSONResponse({"message": error}, 400)

    async def suffer(
        self, fault: Fault | None, request: Request, act: Callable[[], Response]
    ) -> Response:
        """Answer as the fault has it, acting only if it lets the call through."""
        match fault:
            case RateLimited(seconds):
                return self.rate_limited(seconds)
            case ServerError(status):
                return Response(status_code=status)
            case ApiError(error):
                return self.refused(error)
            case Delay(before):
                await asyncio.sleep(before)
        response = act()
        if isinstance(fault, Delay):
            await asyncio.sleep(fault.after)
        return await hang_up(request) if isinstance(fault, LostReply) else response


class Service(Errors):
    def __init__(self) -> None:
        self.calls: list[LoggedCall] = []
        self.intercept: Intercept | None = None
        self._faults = FaultQueue()
        self.fail_next = self._faults.add

    async def fault_for(self, call: str, params: Json) -> Fault | None:
        return await self._faults.take(call, params, self.intercept)
