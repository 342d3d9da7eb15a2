"""Teams, through its stand-in."""

from collections.abc import Sequence
from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import APIRouter, Depends, Header, Request

from bot.lab.chaos.callers import CALLER
from bot.lab.chaos.platforms.chat import ChatDriver
from bot.lab.chaos.platforms.driver import Delivery, Press, PressResult
from bot.lab.chaos.platforms.teams_observer import TeamsObserver
from bot.lab.chaos.records import Downtime, Post
from bot.lab.sandbox import ChatMessage, Fault, Member, NotAcknowledged, Upload
from bot.lab.sandbox.faults import Intercept
from bot.lab.sandbox.model import BOT_NAME, Json
from bot.lab.sandbox.teams import TeamsMessage, TeamsSandbox
from handover.model.messages import TYPED


class TeamsDriver(ChatDriver):
    support = tuple(f"19:{name}@thread.tacv2" for name in ("help", "orders", "returns"))
    staff = "19:staff@thread.tacv2"
    routed_to_teams = support[1:]
    knows_every_copy = False
    observer: TeamsObserver

    def __init__(
        self, customers: Sequence[Member], staff: Sequence[Member], downtimes: Sequence[Downtime]
    ) -> None:
        channels = self._channels(customers, staff)
        self.app = TeamsSandbox([*customers, *staff], channels, calls_kept=None)
        self.observer = TeamsObserver(self.app, self.staff, downtimes)
        # All processes call one service URL, so each is known by the token that it was given.
        self._holders: dict[str, str] = {}
        self.router = APIRouter()
        self.router.post("/{caller}/login/{tenant}/oauth2/v2.0/token")(self._sign_in)
        self.router.include_router(self.app.router, dependencies=[Depends(self._note_caller)])

    def settings(self, process: str) -> dict[str, str]:
        return self.app.environment | {"TEAMS_LOGIN_URL": f"{self.app.base_url}/{process}/login"}

    def listening_at(self, listener: str | None) -> None:
        self.app.events_url = listener and f"{listener}/api/messages"

    def intercept_with(self, faults: Intercept) -> None:
        async def intercept(call: str, params: Json) -> Fault | None:
            fault = await faults(call, params)
            if call == "send":
                self.observer.note_send(params, CALLER.get(), fault)
            return fault

        self.app.intercept = intercept

    async def install(self, by: Member) -> bool:
        return await self.app.install(by.id, self.staff) == 200

    async def say(
        self,
        person: Member,
        channel: str,
        text: str,
        root: str | None,
        *,
        to_bot: bool = False,
        files: Sequence[Upload] = (),
    ) -> tuple[str, Delivery]:
        typed = f"@{BOT_NAME} {text}" if to_bot else text
        message = await self.app.say(
            person.id, channel, typed, root, raw=not to_bot, deliver=False, files=files
        )

        async def deliver(retry: int, *, as_mention: bool) -> bool:
            """Teams marks neither: a repeat is the very same activity."""
            return await self.app.deliver(message) == 200

        return message.ts, deliver

    async def edit(self, message: ChatMessage, text: str) -> Delivery:
        activity = self.app.activities.edit(
            await self.app.edit(message, text, raw=True, deliver=False)
        )

        async def deliver(retry: int, *, as_mention: bool) -> bool:
            return (await self.app.send(activity)).status == 200

        return deliver

    def press(self, person: Member, post: Post, button: str, typed: str = "") -> Press | None:
        message = self.observer.message(post)
        if not isinstance(message, TeamsMessage) or button.partition(":")[0] not in message.buttons:
            return None

        async def attempt() -> PressResult:
            told, could_arrive = len(self.ephemerals(person)), self.app.events_url is not None
            if await self.app.click(person.id, message, button) != 200:
                return PressResult.NO_ANSWER
            if typed:
                try:
                    await self.app.submit(person.id, {TYPED: typed})
                except NotAcknowledged:
                    return PressResult.UNCERTAIN if could_arrive else PressResult.NO_ANSWER
            return PressResult.REFUSED if self.ephemerals(person)[told:] else PressResult.ACCEPTED

        return attempt

    async def _sign_in(self, caller: str, tenant: str, request: Request) -> Json:
        granted = self.app.tokens.grant(tenant, dict(parse_qsl((await request.body()).decode())))
        self._holders[f"Bearer {granted['access_token']}"] = caller
        return granted

    async def _note_caller(self, authorization: Annotated[str, Header()] = "") -> None:
        CALLER.set(self._holders.get(authorization, "web"))  # only it calls with none, for keys
