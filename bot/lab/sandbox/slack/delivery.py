"""Carries events, clicks and commands to the app: over a socket if one is open, else by HTTP."""

import asyncio
import hmac
import json
import time
import uuid
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Literal
from urllib.parse import urlencode

from fastapi import WebSocket, WebSocketDisconnect

from bot.lab.sandbox.delivery import Ack, EventDelivery
from bot.lab.sandbox.model import APP_ID, NO_ANSWER, Json
from bot.lab.sandbox.slack.settings import SlackSwitches

PayloadKind = Literal["events_api", "interactive", "slash_commands"]


class SlackDelivery(EventDelivery):
    def __init__(self, settings: SlackSwitches, after_attempt: Callable[[], None]) -> None:
        super().__init__(settings, after_attempt)
        self._settings = settings
        self.sockets: deque[WebSocket] = deque()
        self._awaited_acks: dict[str, asyncio.Future[Json]] = {}

    async def send(
        self, kind: PayloadKind, payload: Json, *, retry: int = 0, reason: str = "http_timeout"
    ) -> Ack:
        if kind == "events_api" and self._settings.drop_events:
            self._after_attempt()
            return Ack(NO_ANSWER, failure="connection_failed", wants_retry=False)
        transport = self._over_socket if self.sockets else self._over_http
        return await self._timed(transport(kind, payload, retry, reason))

    async def serve_socket(self, socket: WebSocket) -> None:
        """Deliver over an accepted socket, and read its acknowledgements until it closes."""
        self.sockets.append(socket)
        try:
            with suppress(WebSocketDisconnect):
                await socket.send_json({"type": "hello", "connection_info": {"app_id": APP_ID}})
                async for answer in socket.iter_json():
                    awaited = self._awaited_acks.get(answer.get("envelope_id"))
                    if awaited and not awaited.done():
                        awaited.set_result(answer.get("payload") or {})
        finally:
            self.sockets.remove(socket)

    async def _send_event_once(self, event: Json, retry: int, reason: str) -> Ack:
        return await self.send("events_api", event, retry=retry, reason=reason)

    async def _over_socket(self, kind: PayloadKind, payload: Json, retry: int, reason: str) -> Ack:
        envelope_id = str(uuid.uuid4())
        envelope: Json = {
            "envelope_id": envelope_id,
            "type": kind,
            "payload": payload,
            "accepts_response_payload": kind != "events_api",
        }
        if kind == "events_api":
            envelope |= {"retry_attempt": retry, "retry_reason": reason if retry else ""}
        self._awaited_acks[envelope_id] = asyncio.get_running_loop().create_future()
        self.sockets.rotate()
        try:
            await self.sockets[0].send_json(envelope)
            return Ack(200, await self._awaited_acks[envelope_id])
        except RuntimeError as closed:  # What sending on a socket that has just closed raises.
            raise WebSocketDisconnect from closed
        finally:
            del self._awaited_acks[envelope_id]

    async def _over_http(self, kind: PayloadKind, payload: Json, retry: int, reason: str) -> Ack:
        if kind == "events_api":
            body, content_type = json.dumps(payload), "application/json"
        else:
            form = {"payload": json.dumps(payload)} if kind == "interactive" else payload
            body, content_type = urlencode(form), "application/x-www-form-urlencoded"
        headers = {"content-type": content_type, **self._signature(body)}
        if retry:
            headers |= {"x-slack-retry-num": str(retry), "x-slack-retry-reason": reason}
        return await self._post(content=body, headers=headers)

    def _signature(self, body: str) -> dict[str, str]:
        now = str(int(time.time()))
        secret = self._settings.signing_secret.encode()
        digest = hmac.digest(secret, f"v0:{now}:{body}".encode(), "sha256")
        return {"x-slack-request-timestamp": now, "x-slack-signature": f"v0={digest.hex()}"}
