"""The JSON in which Slack describes messages, events and interactions."""

from bot.lab.sandbox.model import (
    APP_ID,
    BOT_ID,
    BOT_USER_ID,
    HOME_TEAM,
    OTHER_BOT_ID,
    OTHER_BOT_USER_ID,
    ChatMessage,
    Json,
    Member,
)
from bot.lab.sandbox.slack.workspace import Workspace

_NOBODY: Json = {"user": "USLACKBOT", "hidden": True}


def message_json(workspace: Workspace, message: ChatMessage) -> Json:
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
    if message.user == OTHER_BOT_USER_ID or message.through_app:
        body["bot_id"] = OTHER_BOT_ID
    if team != HOME_TEAM:
        body |= {"user_team": team, "source_team": team}
    if message.blocks:
        body["blocks"] = message.blocks
    if message.attachments:
        body["attachments"] = message.attachments
    if message.metadata:
        body["metadata"] = message.metadata
    if message.thread_ts:
        body["thread_ts"] = message.thread_ts
        if root := workspace.get(message.channel, message.thread_ts):
            body["parent_user_id"] = root.user
            if message.broadcast:
                body |= {"subtype": "thread_broadcast", "root": message_json(workspace, root)}
    if message.files:
        files = [workspace.files.in_message(file) for file in message.files]
        body |= {"subtype": "file_share", "files": files, "upload": False}
    if message.notice:
        body["subtype"] = message.notice
    if message.notice == "tombstone":
        return {key: body[key] for key in ("type", "subtype", "ts", "text")} | _NOBODY
    return {key: value for key, value in (body | message.marks).items() if value is not None}


def stored_message_json(workspace: Workspace, message: ChatMessage) -> Json:
    """A message as it stands now: unlike its event, a root knows of its replies."""
    body = message_json(workspace, message)
    if replies := workspace.messages(message.channel, message.ts):
        body |= {
            "thread_ts": message.ts,
            "reply_count": len(replies),
            "latest_reply": replies[-1].ts,
        }
    return body


def forwarded(workspace: Workspace, message: ChatMessage) -> Json:
    """The attachment that carries a message when someone forwards it."""
    author, original = workspace.members[message.user], message_json(workspace, message)
    page = f"{message.channel}/p{message.ts.replace('.', '')}"
    attachment: Json = {
        "is_share": True,
        "is_msg_unfurl": True,
        "from_url": f"https://sandbox.invalid/archives/{page}",
        "ts": message.ts,
        "channel_id": message.channel,
        "author_id": author.id,
        "author_name": author.name,
        "text": message.text,
        "fallback": f"{handle(author)}: {message.text}",
    }
    if message.blocks:
        attachment["message_blocks"] = [{"ts": message.ts, "message": {"blocks": message.blocks}}]
    if message.files:
        attachment["files"] = original["files"]
    return attachment


def message_event(workspace: Workspace, message: ChatMessage, *, as_mention: bool = False) -> Json:
    event = message_json(workspace, message)
    if as_mention:
        event["type"] = "app_mention"
    return _event_callback(workspace, message.channel, event)


def changed_event(workspace: Workspace, before: ChatMessage, after: ChatMessage) -> Json:
    is_an_edit = after.edited_ts != before.edited_ts
    ts = after.edited_ts if after.edited_ts and is_an_edit else workspace.new_ts()
    edited = {"edited": {"user": after.user, "ts": ts}} if after.edited else {}
    event = {
        "type": "message",
        "subtype": "message_changed",
        "hidden": True,
        "ts": ts,
        "message": stored_message_json(workspace, after) | edited,
        "previous_message": stored_message_json(workspace, before),
    }
    return _event_callback(workspace, after.channel, event)


def deleted_event(workspace: Workspace, message: ChatMessage) -> Json:
    event = {
        "type": "message",
        "subtype": "message_deleted",
        "hidden": True,
        "ts": workspace.new_ts(),
        "deleted_ts": message.ts,
        "previous_message": stored_message_json(workspace, message),
    }
    return _event_callback(workspace, message.channel, event)


def home_opened_event(workspace: Workspace, user: str, direct_channel: str) -> Json:
    event: Json = {"type": "app_home_opened", "user": user, "tab": "home"}
    if home := workspace.homes.get(user):
        event["view"] = home.view
    return _event_callback(workspace, direct_channel, event)


def click(workspace: Workspace, member: Member, message: ChatMessage, action: Json) -> Json:
    values: Json = {}
    if "selected_option" in action:
        chosen = {key: action[key] for key in ("type", "selected_option")}
        values = {action["block_id"]: {action["action_id"]: chosen}}
    body = _interaction("block_actions", member)
    body["actions"] = [action | {"action_ts": workspace.new_ts()}]
    if message.view:
        return body | {
            "container": {"type": "view", "view_id": message.view["id"]},
            "view": message.view | {"state": {"values": values}},
        }
    container: Json = {
        "type": "message",
        "message_ts": message.ts,
        "channel_id": message.channel,
        "is_ephemeral": message.only_for is not None,
    }
    if message.thread_ts:
        container["thread_ts"] = message.thread_ts
    body |= {
        "container": container,
        "channel": {"id": message.channel, "name": workspace.names[message.channel]},
        "state": {"values": values},
    }
    # Slack keeps no copy of a private reply, so a click on one comes without it.
    if message.only_for is None:
        body["message"] = stored_message_json(workspace, message)
    return body


def shortcut(workspace: Workspace, member: Member, message: ChatMessage, callback: str) -> Json:
    return _interaction("message_action", member) | {
        "callback_id": callback,
        "channel": {"id": message.channel, "name": workspace.names[message.channel]},
        "message_ts": message.ts,
        "message": stored_message_json(workspace, message),
    }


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
    event = event | {"channel": channel.id, "event_ts": event.get("ts") or workspace.new_ts()}
    if event["type"] == "message":
        event["channel_type"] = channel.type
    return envelope(event) | {"is_ext_shared_channel": channel.ext_shared}


def envelope(event: Json) -> Json:
    seconds, microseconds = event["event_ts"].split(".")
    return {
        "type": "event_callback",
        "team_id": HOME_TEAM,
        "api_app_id": APP_ID,
        # A repeat keeps its id, while the mention of the same message has its own.
        "event_id": f"Ev{seconds}{microseconds}{event['type'][0].upper()}",
        "event_time": int(seconds),
        "event": event,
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
