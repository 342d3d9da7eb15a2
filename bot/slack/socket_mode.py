"""Holds Slack's Socket Mode connection open."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

from baton.errors import BatonError, SetupError
from bot.runtime.platform import Misconfigured
from bot.runtime.vitals import Vitals
from bot.slack.api import read
from bot.slack.listener import Listener


async def check_app_token(client: AsyncWebClient, app_token: str) -> None:
    """It asks for a socket's address, and opens none, so no event is taken from a listener."""
    try:
        await read(client.apps_connections_open(app_token=app_token))
    except BatonError as fault:
        cause = "Slack refuses it" if isinstance(fault, Misconfigured) else fault
        raise SetupError(
            f"SLACK_APP_TOKEN did not open a connection ({cause}). Create an app-level token "
            "with connections:write on the app's Basic Information page."
        ) from None


@asynccontextmanager
async def socket_mode(
    client: AsyncWebClient, listener: Listener, app_token: str, vitals: Vitals
) -> AsyncIterator[None]:
    # The handler would retry a wrong token for ever, in silence.
    await check_app_token(client, app_token)
    # Bolt's own log quotes request bodies.
    quiet = logging.Logger("slack_bolt", logging.ERROR)
    quiet.parent = logging.getLogger()
    # Bolt acknowledges before its listeners run, and even when its own `auth.test` fails. This
    # hook runs before both.
    app = AsyncApp(
        name="baton",
        client=client,
        before_authorize=listener.store_then_acknowledge,
        request_verification_enabled=False,  # a socket's requests carry no signature
        logger=quiet,
    )
    handler = AsyncSocketModeHandler(app, app_token)
    vitals.socket_is_up = handler.client.is_connected
    try:
        await handler.connect_async()  # type: ignore[no-untyped-call]
        yield
    finally:
        await handler.close_async()  # type: ignore[no-untyped-call]
