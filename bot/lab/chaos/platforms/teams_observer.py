"""Reads Teams, where a post carries no id of Baton's and a channel has no private replies."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from bot.lab.chaos.platforms.copies import Copies, SentPost
from bot.lab.chaos.platforms.observer import Observer, took_effect
from bot.lab.chaos.reading import is_refusal, says
from bot.lab.chaos.records import Downtime, Post
from bot.lab.sandbox import ChatMessage, Delay, Fault, LostReply
from bot.lab.sandbox.model import BOT_USER_ID, Json, LoggedCall
from bot.lab.sandbox.teams import TeamsMessage, TeamsSandbox
from bot.platforms.teams.connector import TIMEOUT_SECONDS

SECOND_FILING = ("issue.under_way", "issue.filed_already")


class TeamsObserver(Observer):
    platform = "teams"

    def __init__(
        self, app: TeamsSandbox, staff_channel: str, downtimes: Sequence[Downtime]
    ) -> None:
        super().__init__(app, staff_channel)
        self._copies = Copies(downtimes)
        self._senders: dict[int, tuple[str, Fault | None]] = {}
        self._sends: deque[LoggedCall] = deque()  # in the order of the messages that they made

    def note_send(self, params: Json, caller: str, fault: Fault | None) -> None:
        """Record a send's caller and fault, under the `params` that its logged call holds."""
        self._senders[id(params)] = caller, fault

    def _note_call(self, call: LoggedCall) -> str:
        body = call.params.get("body", {})
        if call.method == "send" and took_effect(call) and body.get("type") != "typing":
            self._sends.append(call)
        elif call.method == "update" and took_effect(call):
            self._note_change(call.params["activity"], call.time)
        return str(body.get("text") or body.get("summary", ""))

    def _note_message(self, message: ChatMessage) -> str | None:
        if message.only_for:
            return message.only_for  # the answer to a press, which no call made
        call = self._sends.popleft()
        caller, fault = self._senders.pop(id(call.params))
        text = _as_posted(message, call.params["body"])
        reader = self._addressee(message) if is_refusal(text) else None
        # Every ticket's cards share the top of the staff channel.
        is_card = message.channel == self._staff_channel and not message.thread_ts
        # These are checked among the card's notes, but Baton sends them as it does refusals.
        is_for_one = reader or any(says(text, key) for key in SECOND_FILING)
        lane = (message.channel, message.thread_ts, is_for_one and self._addressee(message))
        is_late = isinstance(fault, Delay) and fault.before >= TIMEOUT_SECONDS
        sent = SentPost(message.ts, text, caller, call.time, _answered(call, fault), is_late)
        self._copies.note(text if is_card else lane, sent)
        self._note_post(self._identity(message), text, call.time)
        return reader

    def _post(self, message: ChatMessage) -> Post:
        post = super()._post(message)
        in_doubt = "confirm" in post.buttons and self._copies.was_in_doubt(message.ts)
        return replace(post, in_doubt=True) if in_doubt else post

    def _addressee(self, message: ChatMessage) -> str | None:
        channel = self.app.channels[message.channel]
        named = message.mentions.values() if isinstance(message, TeamsMessage) else ()
        return next(iter(channel.members - {BOT_USER_ID} if channel.is_im else named), None)

    def _identity(self, message: ChatMessage) -> str:
        return self._copies.first_of(message.ts)

    def _time(self, message: ChatMessage) -> float:
        return int(message.ts) / 1000


def _as_posted(message: ChatMessage, body: Json) -> str:
    """The message may have been changed since."""
    card = next((attachment["content"] for attachment in body.get("attachments", ())), None)
    return TeamsMessage(
        message.channel, message.ts, message.user, body.get("text", ""), card=card
    ).shown


def _answered(call: LoggedCall, fault: Fault | None) -> float | None:
    took = fault.before + fault.after if isinstance(fault, Delay) else 0
    return None if isinstance(fault, LostReply) or took >= TIMEOUT_SECONDS else call.time + took
