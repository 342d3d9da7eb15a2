"""The Bolt app. Nothing is acknowledged until it is stored."""

import logging

import structlog
from redis.exceptions import RedisError
from slack_bolt import BoltResponse
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

from baton.errors import BatonError
from bot.slack.api import Json
from bot.slack.interactions import Interactions
from bot.slack.messages import MessageIntake
from bot.slack.modals import FORM

log = structlog.get_logger()


def bolt_app(
    client: AsyncWebClient, signing_secret: str, messages: MessageIntake, interactions: Interactions
) -> AsyncApp:
    async def answer_to(body: Json) -> Json:
        match body:
            case {"event": {"type": "app_home_opened", "tab": "home", "user": str(user)}}:
                await interactions.open_home(user)
            case {"type": "event_callback", "event": dict(event)}:
                await messages(event)
            case {"type": "url_verification", "challenge": challenge}:
                return {"challenge": challenge}
            case {"type": "block_actions", "actions": [_, *_]}:
                await interactions.click(body)
            case {"type": "view_submission", "view": {"callback_id": name}} if name == FORM:
                return await interactions.submit(body)
            case {"command": str()}:
                return await interactions.command(body)
        return {}

    # Bolt acknowledges before its listeners run, and answers 200 even when its own `auth.test`
    # fails. This hook runs after the signature check and before both.
    async def store_then_acknowledge(body: Json) -> BoltResponse:
        try:
            return BoltResponse(status=200, body=await answer_to(body) or "")
        except (BatonError, RedisError, TimeoutError) as fault:
            log.warning("not acknowledged", cause=f"{type(fault).__name__}: {fault}")
            return BoltResponse(status=503, body="")

    # Bolt's own log quotes request bodies.
    quiet = logging.Logger("slack_bolt", logging.ERROR)
    quiet.parent = logging.getLogger()
    return AsyncApp(
        name="baton",
        client=client,
        signing_secret=signing_secret,
        before_authorize=store_then_acknowledge,
        logger=quiet,
    )
