"""What the trackers' stand-ins share: their issues, and their faults."""

import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from bot.lab.sandbox.model import Json, LoggedCall
from bot.lab.sandbox.service import Service

State = Literal["open", "started", "done", "not_planned", "duplicate", "deleted"]


class StoredIssue(BaseModel):
    number: int
    title: str
    body: str
    id: str = ""
    labels: list[str] = []
    state: State = "open"
    created: float = Field(default_factory=time.time)
    updated: float = Field(default_factory=time.time)


class TrackerSandbox(Service, ABC):
    """Its faults go by two names: file, and tracker_read for any other call."""

    token = "tracker-sandbox-token"
    router: APIRouter

    def __init__(self) -> None:
        super().__init__()
        self.base_url = ""
        self.issues: list[StoredIssue] = []
        self.on_change: Callable[[], Awaitable[object]] | None = None

    @property
    @abstractmethod
    def environment(self) -> dict[str, str]:
        """What connects Baton to it."""

    @abstractmethod
    def key_of(self, issue: StoredIssue) -> str: ...

    @abstractmethod
    def _is_authorised(self, header: str) -> bool: ...

    def add(self, title: str, body: str = "", id: str = "") -> StoredIssue:
        number = len(self.issues) + 1
        self.issues.append(
            StoredIssue(number=number, title=title, body=body, id=id or f"1000{number}")
        )
        return self.issues[-1]

    def move(self, issue: StoredIssue, state: State) -> None:
        issue.state, issue.updated = state, time.time()

    async def _answer(
        self, request: Request, act: Callable[[Json], Response], *, files: bool = False
    ) -> Response:
        name = "file" if files else "tracker_read"
        body = await request.json() if request.method == "POST" else {}
        self.calls.append(LoggedCall(name, {"path": request.url.path, "body": body}, time.time()))
        if not self._is_authorised(request.headers.get("Authorization", "")):
            return JSONResponse({"message": "Bad credentials"}, 401)
        response = await self.suffer(await self.fault_for(name, {}), request, lambda: act(body))
        if files and self.on_change:
            await self.on_change()
        return response
