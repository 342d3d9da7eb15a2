"""A local stand-in for Slack, for the demo and the tests. The real Bolt app runs against it."""

from bot.sandbox.errors import NotAcknowledged
from bot.sandbox.faults import ApiError, Delay, Fault, LostReply, RateLimited, ServerError
from bot.sandbox.model import HOME_TEAM, NO_ANSWER, Call, Channel, File, Member, Message, Upload
from bot.sandbox.slack import SlackSandbox

__all__ = [
    "HOME_TEAM",
    "NO_ANSWER",
    "ApiError",
    "Call",
    "Channel",
    "Delay",
    "Fault",
    "File",
    "LostReply",
    "Member",
    "Message",
    "NotAcknowledged",
    "RateLimited",
    "ServerError",
    "SlackSandbox",
    "Upload",
]
