"""What the rest of Baton knows of the ticket API."""

from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, nullcontext

from fastapi import APIRouter

from bot.config.channels import Channels
from bot.config.settings import Role, Settings
from bot.platforms.adapter import Adapter, Services
from bot.platforms.api.access import ApiTokens
from bot.platforms.api.people import ApiDirectory
from bot.platforms.api.routes import api_routes
from bot.platforms.api.sender import ApiSender
from bot.platforms.spec import PlatformSpec


class ApiAdapter(Adapter):
    """With no tokens it has no routes, but its open tickets are still finished."""

    def __init__(self, services: Services, tokens: ApiTokens | None) -> None:
        self.directory, self.sender = ApiDirectory(), ApiSender()
        self._services, self._tokens = services, tokens

    def routes(self) -> APIRouter:
        return api_routes(self._services, self._tokens) if self._tokens else APIRouter()


class ApiSpec(PlatformSpec):
    name, title = "api", "the API"

    def is_on(self, settings: Settings) -> bool:
        return bool(settings.baton_api_token or settings.baton_api_staff_token)

    def problems(self, settings: Settings, role: Role) -> Iterator[str]:
        if settings.baton_api_token == settings.baton_api_staff_token:
            yield (
                "BATON_API_TOKEN is the same as BATON_API_STAFF_TOKEN, so whoever posts a message "
                "could approve its refund. Make two, each with `openssl rand -hex 32`."
            )

    def open(
        self, settings: Settings, channels: Channels, services: Services
    ) -> AbstractAsyncContextManager[Adapter]:
        tokens = ApiTokens.of(settings) if self.is_on(settings) else None
        return nullcontext(ApiAdapter(services, tokens))
