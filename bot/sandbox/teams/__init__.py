"""A local stand-in for Microsoft Teams. It signs tokens, so it needs the `teams` extra."""

from bot.sandbox.teams.accounts import HOME_TENANT, object_id, tenant_id
from bot.sandbox.teams.model import TeamsMessage
from bot.sandbox.teams.sandbox import TeamsSandbox
from bot.sandbox.teams.settings import DOCUMENTED_RATES

__all__ = [
    "DOCUMENTED_RATES",
    "HOME_TENANT",
    "TeamsMessage",
    "TeamsSandbox",
    "object_id",
    "tenant_id",
]
