"""A team's endpoint for webhooks, which checks each signature with the standard's own library."""

import time
from base64 import b64encode
from dataclasses import dataclass

from fastapi import APIRouter, Request, Response
from standardwebhooks import Webhook, WebhookVerificationError

from bot.lab.sandbox.model import Json
from bot.lab.sandbox.service import Service


@dataclass(frozen=True)
class Received:
    id: str  # from its header
    event: Json
    time: float


class WebhookReceiver(Service):
    """Its faults go by the name webhook."""

    secret = f"whsec_{b64encode(b'the secret of the stand-in receiver').decode()}"

    def __init__(self) -> None:
        super().__init__()
        self.received: list[Received] = []  # repeats too
        self.unsigned = 0
        self.router = APIRouter()
        self.router.add_api_route("/webhooks", self._receive, methods=["POST"])

    @property
    def events(self) -> list[Json]:
        """Each once, in the order in which they first came."""
        return list({each.id: each.event for each in self.received}.values())

    async def _receive(self, request: Request) -> Response:
        try:
            event = Webhook(self.secret).verify(await request.body(), dict(request.headers))
        except WebhookVerificationError:
            self.unsigned += 1
            return Response(status_code=401)

        def accept() -> Response:
            self.received.append(Received(request.headers["webhook-id"], event, time.time()))
            return Response(status_code=204)

        response = await self.suffer(await self.fault_for("webhook", {}), request, accept)
        response.headers["Location"] = "/elsewhere"  # for a fault whose status is a redirect
        return response
