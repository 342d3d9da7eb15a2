"""Slack, through its stand-in."""

import time
from collections.abc import Sequence
from contextlib import suppress

from fastapi import APIRouter, Depends, WebSocketDisconnect

from bot.lab.chaos.callers import note_caller
from bot.lab.chaos.platforms.chat import ChatDriver
from bot.lab.chaos.platforms.driver import Delivery, Press, PressResult
from bot.lab.chaos.platforms.observer import Observer, took_effect
from bot.lab.chaos.reading import says
from bot.lab.chaos.records import Post
from bot.lab.sandbox import ChatMessage, Member, NotAcknowledged, SlackSandbox, Upload
from bot.lab.sandbox.faults import Intercept
from bot.lab.sandbox.model import LoggedCall
from handover.model.messages import TYPED


class SlackDriver(ChatDriver):
    support = ("CHELP", "CORDERS", "CRETURNS")
    staff = "CSTAFF"
    routed_to_teams = support[2:]
    knows_every_copy = True

    def __init__(
        self, customers: Sequence[Member], staff: Sequence[Member], *, socket_mode: bool
    ) -> None:
        self._socket_mode = socket_mode
        channels = self._channels(customers, staff)
        self.app = SlackSandbox([*customers, *staff], channels, calls_kept=None)
        self.observer = SlackObserver(self.app, self.staff)
        self.router = APIRouter()
        self.router.include_router(
            self.app.router, prefix="/{caller}", dependencies=[Depends(note_caller)]
        )
        self.router.include_router(self.app.router)  # for the addresses that Slack gives out

    def settings(self, process: str) -> dict[str, str]:
        way_in = (
            {"SLACK_APP_TOKEN": self.app.app_token}
            if self._socket_mode
            else {"SLACK_SIGNING_SECRET": self.app.signing_secret}
        )
        return way_in | {
            "SLACK_BOT_TOKEN": self.app.bot_token,
            "SLACK_API_URL": f"{self.app.base_url}/{process}/slack/api/",
        }

    def listening_at(self, listener: str | None) -> None:
        if not self._socket_mode:
            self.app.events_url = listener and f"{listener}/slack/events"

    @property
    def is_connected(self) -> bool:
        return bool(self.app.sockets if self._socket_mode else self.app.events_url)

    async def end_sockets(self, *, with_notice: bool) -> None:
        """Every few hours Slack asks for a new connection. A network gives no such notice."""
        for socket in list(self.app.sockets):
            with suppress(RuntimeError, WebSocketDisconnect):  # it has just closed
                if with_notice:
                    await socket.send_json({"type": "disconnect", "reason": "refresh_requested"})
                else:
                    await socket.close(code=1011)

    def intercept_with(self, faults: Intercept) -> None:
        self.app.intercept = faults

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
        typed = f"<@{self.app.bot_user_id}> {text}" if to_bot else text
        message = await self.app.say(
            person.id, channel, typed, root, raw=True, deliver=False, files=files
        )

        async def deliver(retry: int, *, as_mention: bool) -> bool:
            return await self.app.deliver(message, retry=retry, as_mention=as_mention) == 200

        return message.ts, deliver

    async def edit(self, message: ChatMessage, text: str) -> Delivery:
        after = await self.app.edit(message, text, raw=True, deliver=False)

        async def deliver(retry: int, *, as_mention: bool) -> bool:
            return await self.app.deliver_edit(message, after, retry=retry) == 200

        return deliver

    def press(self, person: Member, post: Post, button: str, typed: str = "") -> Press | None:
        message = self.observer.message(post)

        async def click() -> PressResult:
            status = await self.app.click(person.id, message, button)
            return PressResult.ACCEPTED if status == 200 else PressResult.NO_ANSWER

        async def fill_in() -> PressResult:
            if self.app.modal(person.id) is None:
                pressed_at = time.time()
                await click()
                if self.app.modal(person.id) is None:
                    told = [w.text for w in self.ephemerals(person) if w.at > pressed_at]
                    is_refused = any(not says(text, "refusal.try_again") for text in told)
                    return PressResult.REFUSED if is_refused else PressResult.NO_ANSWER
            try:
                refusal = await self.app.submit(person.id, {TYPED: typed})
            except NotAcknowledged:
                return PressResult.NO_ANSWER
            self.app.close_modal(person.id)
            return PressResult.FORM_ERROR if refusal else PressResult.ACCEPTED

        return (fill_in if typed else click) if button in message.buttons else None


class SlackObserver(Observer):
    platform = "slack"

    def _note_call(self, call: LoggedCall) -> str:
        text = str(call.params.get("text", ""))
        if call.method == "chat.postMessage" and took_effect(call):
            self._note_post(call.params["metadata"]["event_payload"]["id"], text, call.time)
        elif call.method == "chat.update" and took_effect(call):
            self._note_change(call.params["ts"], call.time)
        return text

    def _note_message(self, message: ChatMessage) -> str | None:
        return message.only_for

    def _identity(self, message: ChatMessage) -> str:
        """Baton marks each post with an id. A file can carry none, but a story names each anew."""
        if message.files:
            return message.files[0].name
        return str(message.metadata["event_payload"]["id"]) if message.metadata else message.ts

    def _time(self, message: ChatMessage) -> float:
        return float(message.ts)
