"""Slack's Web API, with its failures translated once."""

from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse
from slack_sdk.webhook.async_client import AsyncWebhookClient

from baton.errors import BatonError, NotFound, OutcomeUnknown, Refused, Unavailable
from bot.config.settings import Settings
from bot.runtime.outbox.platform import Gone, Misconfigured, ThreadGone, Unexplained, Unreachable
from tools.calls.http import retry_after

Json = dict[str, Any]
PLATFORM = "slack"
TIMEOUT_SECONDS = 8

BAD_TOKEN = {"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"}
BAD_CHANNEL = {
    "cannot_reply_to_message",
    "channel_not_found",
    "is_archived",
    "not_in_channel",
    "restricted_action",
    "restricted_action_non_threadable_channel",
    "restricted_action_read_only_channel",
    "restricted_action_thread_locked",
    "restricted_action_thread_only_channel",
}
UNCHANGEABLE = {"message_not_found", "cant_update_message", "edit_window_closed"}
NO_SUCH_USER = {"user_not_found", "users_not_found", "user_not_visible"}
# The same call can never succeed. An error that is in none of these sets is tried again.
FINAL = {
    "cannot_dm_bot",
    "cant_delete_file",
    "cant_delete_message",
    "expired_trigger_id",
    "file_deleted",
    "file_not_found",
    "invalid_arguments",
    "invalid_blocks",
    "invalid_blocks_format",
    "invalid_trigger_id",
    "msg_blocks_too_long",
    "msg_too_long",
    "no_text",
    "not_allowed_token_type",
    "not_visible",
    "trigger_exchanged",
    "trigger_expired",
    "unknown_method",
    "user_disabled",
    "user_not_in_channel",
}
TOO_FAST = {"ratelimited", "rate_limited"}
# Slack says that these may follow a partial success.
IN_DOUBT = {"internal_error", "fatal_error", "request_timeout", "service_unavailable"}


class WebClient(AsyncWebClient):
    """Baton keeps to a channel's first id, so a call is repeated with the one that it has now."""

    current_id: Callable[[str], Awaitable[str]] | None = None

    async def api_call(self, api_method: str, **request: Any) -> AsyncSlackResponse:
        try:
            return await super().api_call(api_method, **request)
        except SlackApiError as error:
            given = request.get("json") or request.get("params") or {}
            field = "channel_id" if given.get("channel_id") else "channel"
            is_lost = error_code(error.response) == "channel_not_found" and field in given
            if not (is_lost and self.current_id):
                raise
            if (moved := await self.current_id(given[field])) == given[field]:
                raise
            given[field] = moved
            return await super().api_call(api_method, **request)


@asynccontextmanager
async def web_client(
    settings: Settings, *traces: aiohttp.TraceConfig
) -> AsyncIterator[tuple[WebClient, aiohttp.ClientSession]]:
    token, timeout = settings.slack_bot_token.get_secret_value(), TIMEOUT_SECONDS
    async with aiohttp.ClientSession(
        timeout=aiohttp.ClientTimeout(timeout), trace_configs=list(traces)
    ) as session:
        # The default retry handler resends after a dropped connection, which posts twice.
        url = settings.slack_api_url
        yield WebClient(token, url, timeout, session=session, retry_handlers=[]), session


async def write(call: Awaitable[AsyncSlackResponse]) -> AsyncSlackResponse:
    try:
        return await call
    except SlackApiError as error:
        raise _translated(error.response) from None
    except aiohttp.ClientConnectorError:
        raise Unavailable("Slack cannot be reached") from None
    except (aiohttp.ClientError, TimeoutError) as error:
        raise OutcomeUnknown(f"Slack did not answer ({type(error).__name__})") from None


async def read(call: Awaitable[AsyncSlackResponse]) -> AsyncSlackResponse:
    try:
        return await write(call)
    except OutcomeUnknown as error:
        raise Unavailable(str(error)) from None


async def pages(
    fetch: Callable[[str | None], Awaitable[AsyncSlackResponse]], listed: str
) -> AsyncGenerator[list[Any], None]:
    """`fetch` takes a cursor. The SDK's own paging would pass its errors on untranslated."""
    cursor = None
    while True:
        page = await fetch(cursor)
        yield page.get(listed) or []
        if not (cursor := (page.get("response_metadata") or {}).get("next_cursor")):
            return


async def respond(client: AsyncWebClient, response_url: str, **message: Any) -> None:
    """Answers a press or a shortcut. If the answer is lost, the person can try again."""
    webhook = AsyncWebhookClient(response_url, session=client.session, retry_handlers=[])
    with suppress(aiohttp.ClientError, TimeoutError):
        await webhook.send(**message)


def error_code(response: Any) -> str:
    """Empty where the body was not JSON, since the SDK then passes on aiohttp's response."""
    data = getattr(response, "data", None)
    return str(data.get("error", "")) if isinstance(data, dict) else ""


def _translated(response: Any) -> BatonError:
    status, error = getattr(response, "status_code", None) or response.status, error_code(response)
    if status == 429 or error in TOO_FAST:
        wait = retry_after(429, response.headers)
        return Unavailable("Slack is limiting our rate", retry_after=wait)
    if status >= 500 or error in IN_DOUBT or not error:
        return OutcomeUnknown(f"Slack answered {error or status}", still_running=status == 504)
    if error in BAD_TOKEN:
        return Misconfigured(
            f"Slack refuses the token ({error}). Copy the Bot User OAuth Token from the app's "
            "OAuth & Permissions page into SLACK_BOT_TOKEN."
        )
    if error == "missing_scope":
        return Misconfigured(
            "The Slack app lacks a scope. Update it from `baton manifest slack`, and reinstall it."
        )
    if error in BAD_CHANNEL:
        return Unreachable(error)
    if error in UNCHANGEABLE:
        return Gone(error)
    if error in NO_SUCH_USER:
        return NotFound(error)
    if error == "thread_not_found":
        return ThreadGone(error)
    return Refused(error) if error in FINAL else Unexplained(f"Slack answered {error}")
