"""Puts Teams's side together. It calls nothing until an activity has said where to."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

import structlog
from fastapi import APIRouter
from redis.asyncio import Redis

from bot.channels import FIND_IN_TEAMS, Channels
from bot.runtime.adapter import Shared
from bot.settings import Settings
from bot.teams.book import Book
from bot.teams.clicks import Clicks
from bot.teams.connector import TIMEOUT_SECONDS, Connector
from bot.teams.directory import Directory
from bot.teams.listener import Listener
from bot.teams.messages import MessageIntake
from bot.teams.sdk import Client, ClientOptions
from bot.teams.sender import TeamsSender
from bot.teams.tokens import BotToken, Verifier

log = structlog.get_logger()


@dataclass(frozen=True)
class Teams:
    connector: Connector
    directory: Directory
    verifier: Verifier
    tenants: tuple[str, ...]
    channels: Channels

    def sender(self, shared: Shared) -> TeamsSender:
        return TeamsSender(self.connector, self.directory, shared)

    def routes(self, shared: Shared) -> APIRouter:
        return Listener(
            self.verifier,
            self.tenants,
            self.channels,
            self.connector.book,
            MessageIntake(self.directory, self.channels, shared),
            Clicks(self.sender(shared), shared),
            shared.problems,
        ).routes()


@asynccontextmanager
async def open_teams(settings: Settings, channels: Channels, redis: Redis) -> AsyncIterator[Teams]:
    tenants = tuple(tenant.lower() for tenant in settings.teams_tenant_ids)
    for channel in (*channels.staff, *channels.support):
        if ":" not in channel:  # Microsoft's own test tool has such ids, so this is no error
            log.warning(f'"{channel}" looks like a name, not a channel\'s id. {FIND_IN_TEAMS}')
    client = Client(ClientOptions(timeout=TIMEOUT_SECONDS))
    async with client.http as http:
        client.token = token = BotToken(http, settings)
        connector = Connector(client, token, Book(redis, tenants[0]), settings.teams_client_id)
        directory = Directory(connector, tenants, channels.staff)
        yield Teams(connector, directory, Verifier(settings), tenants, channels)
