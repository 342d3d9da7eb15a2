"""The workspace as the demo page draws it."""

import hashlib
import json
from dataclasses import asdict

from bot.sandbox.model import Json, Message
from bot.sandbox.scene import Scene
from bot.sandbox.slack import SlackSandbox

_THREADS_SHOWN = 60


def page_state(sandbox: SlackSandbox, scene: Scene) -> Json:
    """Private replies are included: the visitor plays everyone, and the page picks by person."""
    cast = [*scene.customers, *scene.staff]
    channels = [scene.support_channel, scene.staff_channel, *map(sandbox.dm, cast)]
    state = {
        "base_url": sandbox.base_url,
        "support_channel": scene.support_channel,
        "staff_channel": scene.staff_channel,
        "customers": [_person(sandbox, scene, user) for user in scene.customers],
        "staff": [_person(sandbox, scene, user) for user in scene.staff],
        "names": {member.id: member.name for member in sandbox.members.values()}
        | {channel.id: channel.name for channel in sandbox.channels.values()},
        "threads": _threads(sandbox, channels),
        "modals": {user: view for user in cast if (view := sandbox.modal(user))},
    }
    return state | {"version": hashlib.sha256(json.dumps(state).encode()).hexdigest()[:16]}


def _person(sandbox: SlackSandbox, scene: Scene, user: str) -> Json:
    return asdict(sandbox.members[user]) | {
        "dm": sandbox.dm(user),
        "note": scene.notes.get(user, ""),
        "suggestions": [asdict(suggestion) for suggestion in scene.suggestions.get(user, ())],
    }


def _threads(sandbox: SlackSandbox, channels: list[str]) -> Json:
    threads: dict[str, dict[str, list[Message]]] = {channel: {} for channel in channels}
    for message in sandbox.all_messages():
        if message.channel in threads:
            threads[message.channel].setdefault(message.thread_ts or message.ts, []).append(message)
    return {
        channel: [
            {"root": _message(root), "replies": [_message(reply) for reply in replies]}
            for root, *replies in list(by_root.values())[-_THREADS_SHOWN:]
            if root.thread_ts is None
        ]
        for channel, by_root in threads.items()
    }


def _message(message: Message) -> Json:
    return {
        "channel": message.channel,
        "ts": message.ts,
        "thread_ts": message.thread_ts,
        "user": message.user,
        "from_bot": message.from_bot,
        "text": message.text,
        "blocks": message.blocks,
        "only_for": message.only_for,
        "edited": message.edited,
    }
