"""The two things that only Microsoft Graph can say: who a manager is, and what an old post says."""

from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

import httpx
import structlog
from pydantic import Field

from baton.errors import Unavailable
from baton.text import storable
from bot.config.settings import Settings
from bot.platforms.teams.activity import ActivityModel, Json
from bot.platforms.teams.formats.body import HtmlBody
from bot.platforms.teams.tokens import BotToken
from handover.model.places import Place

log = structlog.get_logger()
SCOPE = "https://graph.microsoft.com/.default"


class EarlierMessage(ActivityModel):
    """As Graph describes it, and as a message action does."""

    id: str
    reply_to_id: str | None = None
    created_date_time: datetime = Field(default_factory=lambda: datetime.now(UTC))
    sender: dict[str, Any] | None = Field(None, alias="from")
    body: dict[str, Any] = {}

    @property
    def author(self) -> str | None:
        """Their id in the directory. An app has none."""
        return ((self.sender or {}).get("user") or {}).get("id")

    @property
    def text(self) -> str:
        content = str(self.body.get("content") or "")
        is_html = self.body.get("contentType") == "html"
        return storable(HtmlBody(content).text if is_html else content).strip()


class GraphClient:
    def __init__(self, http: httpx.AsyncClient, settings: Settings) -> None:
        self._http, self._url = http, settings.teams_graph_url
        self._token = BotToken(http, settings, SCOPE)

    async def manager(self, object_id: str) -> str | None:
        found = await self._get("users", object_id, "manager")
        is_a_user = found.get("@odata.type", "#microsoft.graph.user") == "#microsoft.graph.user"
        return found.get("id") if is_a_user else None

    async def first_message(self, team: str, thread: Place) -> EarlierMessage | None:
        path = "teams", team, "channels", thread.channel, "messages", thread.thread or ""
        return EarlierMessage.model_validate(found) if (found := await self._get(*path)) else None

    async def _get(self, *path: str) -> Json:
        """Empty if there is none, or if no admin has allowed the app to read it."""
        url = "/".join([self._url, *(quote(part, safe="") for part in path)])
        try:
            headers = {"Authorization": f"Bearer {await self._token()}"}
            response = await self._http.get(url, headers=headers)
            if response.status_code in (401, 403):
                self._token.drop()
                log.warning(
                    "Microsoft Graph refuses the app. See docs/start/teams.md", about=path[0]
                )
            if response.is_client_error and response.status_code != 429:
                return {}
            return dict(response.raise_for_status().json())
        except (httpx.HTTPError, ValueError) as error:
            raise Unavailable(f"Microsoft Graph failed ({type(error).__name__})") from None
