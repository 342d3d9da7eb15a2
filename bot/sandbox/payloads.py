"""The JSON in which Slack describes messages, events and interactions."""

from bot.sandbox.model import APP_ID, BOT_ID, BOT_USER_ID, HOME_TEAM, Json, Member, Message
from bot.sandbox.workspace import Workspace


def message_json(workspace: Workspace, message: Message) -> Json:
    team = workspace.members[message.user].team_id
    body: Json = {
        "type": "message",
        "ts": message.ts,
        "user": message.user,
        "team": team,
        "text": message.text,
    }
    if message.from_bot:
        body |= {"bot_id": BOT_ID, "app_id": APP_ID}
    if team != HOME_TEAM:
        body |= {"user_team": team, "source_team": team}
    if message.blocks:
        body["blocks"] = message.blocks
    if message.metadata:
        body["metadata"] = message.metadata
    if message.thread_ts:
        body["thread_ts"] = message.thread_ts
        if root := workspace.get(message.channel, message.thread_ts):
            body["parent_user_id"] = root.user
    return body


def stored_message_json(workspace: Workspace, message: Message) -> Json:
    """A message as it stands now: unlike its event, a root knows of its replies."""
    body = message_json(workspace, message)
    if replies := workspace.messages(message.channel, message.ts):
        body |= {
            "thread_ts": message.ts,
            "reply_count": len(replies),
            "latest_reply": replies[-1].ts,
        }
    return body


def message_event(workspace: Workspace, message: Message, *, as_mention: bool = False) -> Json:
    event = message_json(workspace, message)
    if as_mention:
        event["type"] = "app_mention"
    return _event_callback(workspace, message.channel, event)


def changed_event(workspace: Workspace, before: Message, after: Message) -> Json:
    ts = workspace.new_ts()
    edited = {"edited": {"user": after.user, "ts": ts}}
    event = {
        "type": "message",
        "subtype": "message_changed",
        "hidden": True,
        "ts": ts,
        "message": stored_message_json(workspace, after) | edited,
        "previous_message": stored_message_json(workspace, before),
    }
    return _event_callback(workspace, after.channel, event)


def deleted_event(workspace: Workspace, message: Message) -> Json:
    event = {
        "type": "message",
        "subtype": "message_deleted",
        "hidden": True,
        "ts": workspace.new_ts(),
        "deleted_ts": message.ts,
        "previous_message": stored_message_json(workspace, message),
    }
    return _event_callback(workspace, message.channel, event)


def click(workspace: Workspace, member: Member, message: Message, action: Json) -> Json:
    container: Json = {
        "type": "message",
        "message_ts": message.ts,
        "channel_id": message.channel,
        "is_ephemeral": message.only_for is not None,
    }
    if message.thread_ts:
        container["thread_ts"] = message.thread_ts
    body = _interaction("block_actions", member) | {
        "container": container,
        "channel": {"id": message.channel, "name": workspace.names[message.channel]},
        "state": {"values": {}},
        "actions": [action | {"action_ts": workspace.new_ts()}],
    }
    # Slack keeps no copy of a private reply, so a click on one comes without it.
    if message.only_for is None:
        body["message"] = stored_message_json(workspace, message)
    return body


def submission(member: Member, view: Json, values: Json) -> Json:
    filled_in = view | {"state": {"values": values}}
    return _interaction("view_submission", member) | {"view": filled_in, "response_urls": []}


def command(workspace: Workspace, member: Member, channel: str, name: str, text: str) -> Json:
    is_direct = workspace.channels[channel].is_im
    return {
        "api_app_id": APP_ID,
        "team_id": HOME_TEAM,
        "team_domain": "sandbox",
        "is_enterprise_install": "false",
        "channel_id": channel,
        "channel_name": "directmessage" if is_direct else workspace.names[channel],
        "user_id": member.id,
        "user_name": handle(member),
        "command": name,
        "text": text,
    }


def handle(member: Member) -> str:
    return member.name.lower().replace(" ", ".")


def _interaction(kind: str, member: Member) -> Json:
    return {
        "type": kind,
        "api_app_id": APP_ID,
        "team": {"id": HOME_TEAM, "domain": "sandbox"},
        "enterprise": None,
        "is_enterprise_install": False,
        "user": {
            "id": member.id,
            "username": handle(member),
            "name": handle(member),
            "team_id": member.team_id,
        },
    }


def _event_callback(workspace: Workspace, channel_id: str, event: Json) -> Json:
    channel = workspace.channels[channel_id]
    event = event | {"channel": channel.id, "event_ts": event["ts"]}
    if event["type"] == "message":
        event["channel_type"] = channel.type
    seconds, microseconds = event["ts"].split(".")
    return {
        "type": "event_callback",
        "team_id": HOME_TEAM,
        "api_app_id": APP_ID,
        # A repeat keeps its id, while the mention of the same message has its own.
        "event_id": f"Ev{seconds}{microseconds}{event['type'][0].upper()}",
        "event_time": int(seconds),
        "event": event,
        "is_ext_shared_channel": channel.ext_shared,
        "authorizations": [
            {
                "enterprise_id": None,
                "team_id": HOME_TEAM,
                "user_id": BOT_USER_ID,
                "is_bot": True,
                "is_enterprise_install": False,
            }
        ],
    }
