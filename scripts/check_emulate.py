"""Try each Slack call that Baton makes against `emulate`, a third party's stand-in.

Needs Node 24 and Redis. Run `python -m scripts.check_emulate`; it stops at the first failure.
The emulator enforces the manifest's scopes, but no Block Kit rule, and it has no clicks.
"""

import asyncio
import json
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import aiohttp
from redis.asyncio import Redis
from slack_sdk.web.async_client import AsyncWebClient

from baton.clock import Clock
from baton.wording import Wording
from bot.config.channels import Channels
from bot.platforms.slack.api import PLATFORM, write
from bot.platforms.slack.channels import SlackChannels
from bot.platforms.slack.directory import SlackDirectory, person_id
from bot.platforms.slack.files import FileCopier
from bot.platforms.slack.formats.blocks import BlockRenderer
from bot.platforms.slack.manifest import SCOPES
from bot.platforms.slack.modals import modal
from bot.platforms.slack.sender import SlackSender
from bot.runtime.store.connection import connect
from bot.runtime.store.private_redis import private_redis
from handover.model.messages import Content, Form, Input, Outgoing
from handover.model.places import Place
from handover.model.verbs import ButtonVerb
from handover.views.cards import button
from scripts.emulator import emulator

BOT, ADMIN = "xoxb-baton", "xoxp-admin"
SEED = {
    "strict_scopes": True,
    "users": [
        {"name": name, "real_name": name.title(), "email": f"{name}@example.com"}
        for name in ("baton", "ana", "sam")
    ],
    "channels": [{"name": "support"}, {"name": "staff", "is_private": True}],
    "tokens": [
        {"token": BOT, "user": "baton", "scopes": list(SCOPES)},
        {"token": ADMIN, "user": "sam", "scopes": [*SCOPES, "groups:write"]},
    ],
}


class PostingClient(AsyncWebClient):
    """The emulator ignores query strings, so every call becomes a POST with a body."""

    async def api_call(self, api_method: str, **call: Any) -> Any:
        if params := call.pop("params", None):
            call["data"] = {name: value for name, value in params.items() if value is not None}
        call["http_verb"] = "POST"
        return await super().api_call(api_method, **call)


def check(what: str, holds: object) -> None:
    if not holds:
        raise SystemExit(f"FAILED  {what}")
    print(f"ok      {what}")


async def _no_home(person: str, notice: Content) -> None:
    raise NotImplementedError("the emulator has no Home tab")


async def in_a_session(url: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        async with (
            private_redis(Path(folder)) as address,
            connect(address) as redis,
            aiohttp.ClientSession() as session,
        ):
            await try_calls(url, session, redis)


async def try_calls(url: str, session: aiohttp.ClientSession, redis: Redis) -> None:
    admin, client = (PostingClient(t, base_url=url, retry_handlers=[]) for t in (ADMIN, BOT))
    users = {user["name"]: user["id"] for user in (await admin.users_list())["members"]}
    listed = await admin.conversations_list(types="public_channel,private_channel")
    channels = {channel["name"]: channel["id"] for channel in listed["channels"]}
    await admin.conversations_kick(channel=channels["staff"], user=users["ana"])
    asked = await admin.chat_postMessage(channel=channels["support"], text="Where is my order?")

    named = Channels((channels["staff"],), (channels["support"],), channels["staff"])
    directory = SlackDirectory(client, SlackChannels(client, redis, named))
    await directory.ready.at_start()
    check("auth.test", directory.installation.bot_user == users["baton"])
    ana, sam = [await directory.person(person_id(users[n]), fresh=True) for n in ("ana", "sam")]
    check("users.info", (ana.name, ana.email) == ("Ana", "ana@example.com"))
    check("users.info, nobody", (await directory.person(person_id("UNOBODY"))).email is None)
    check("conversations.members", sam.is_staff and not ana.is_staff)

    say, since = Wording({}), datetime.now(UTC)
    staff = Place(platform=PLATFORM, channel=channels["staff"])
    thread = Place(platform=PLATFORM, channel=channels["support"], thread=asked["ts"])
    drawing, files = BlockRenderer(directory.address, say), FileCopier(client, session, 0)
    sender = SlackSender(client, directory, drawing, files, _no_home, Clock())

    async def newest(place: Place) -> Any:
        if place.thread:
            replies = await admin.conversations_replies(channel=place.channel, ts=place.thread)
            return replies["messages"][-1]
        return (await admin.conversations_history(channel=place.channel))["messages"][0]

    reply = Outgoing(content=Content(text="It has shipped."))
    posted = await sender.post(thread, reply, "c1")
    check("chat.postMessage in a thread", (await newest(thread))["ts"] == posted.thread)
    check("conversations.replies, by metadata", await sender.find(thread, reply, since) == posted)

    content = Content(
        title="T-1001", conversation=thread, buttons=(button(ButtonVerb.APPROVE, say),)
    )
    card = Outgoing(content=content)
    check("conversations.history, nothing yet", await sender.find(staff, card, since) is None)
    posted = await sender.post(staff, card, "c1")
    shown = await newest(staff)
    check("chat.postMessage with blocks", shown["blocks"][-1]["type"] == "actions")
    check("a link to the thread", asked["ts"].replace(".", "") in json.dumps(shown["blocks"]))
    check("conversations.history, by metadata", await sender.find(staff, card, since) == posted)

    await sender.replace(posted, Outgoing(content=Content(title="T-1001 · Done")), "c1")
    check("chat.update", [b["type"] for b in (await newest(staff))["blocks"]] == ["header"])

    await sender.post(thread, Outgoing(content=Content(text="Private"), only_for=ana.id), "c1")
    check("chat.postEphemeral", (await newest(thread))["text"] != "Private")

    trigger = await client.api_call("views.generateTriggerId", json={"user_id": users["sam"]})
    amount = Input(name="amount", label="Amount")
    view = modal(Form(title="Edit", intro="Lower it.", inputs=(amount,), submit="Approve"), "kept")
    opened = await write(client.views_open(trigger_id=trigger["trigger_id"], view=view))
    check("views.open", opened["view"]["private_metadata"] == "kept")


if __name__ == "__main__":
    with emulator("slack", {"slack": SEED}) as url:
        asyncio.run(in_a_session(f"{url}/api/"))
