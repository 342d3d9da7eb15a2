"""The ids that Teams gives a person, derived from the short one that scripts know them by."""

import uuid
from functools import cache

from bot.lab.sandbox.model import HOME_TEAM, Json, Member


def tenant_id(team_id: str) -> str:
    """Members with another `team_id` are in another tenant."""
    return _guid("tenant", team_id)


def object_id(user_id: str) -> str:
    """The person's id in the directory."""
    return _guid("person", user_id)


def account_id(user_id: str) -> str:
    """The person's id for this one bot."""
    return f"29:1{_guid('account', user_id).replace('-', '')}"


def chat_id(user_id: str) -> str:
    return f"a:1{_guid('chat', user_id).replace('-', '')}"


def as_sender(member: Member) -> Json:
    """All that an activity says of a person. There is no e-mail address in it."""
    return {"id": account_id(member.id), "name": member.name, "aadObjectId": object_id(member.id)}


def in_roster(member: Member, *, is_guest: bool) -> Json:
    given_name, _, surname = member.name.partition(" ")
    account = as_sender(member) | {
        "givenName": given_name,
        "surname": surname,
        "tenantId": tenant_id(member.team_id),
        "userRole": "guest" if is_guest else "user",
    }
    if member.email:
        account |= {"email": member.email, "userPrincipalName": member.email}
    if is_guest:
        outside = (member.email or member.id.lower()).replace("@", "_")
        account["userPrincipalName"] = f"{outside}#EXT#@sandbox.example"
    return account


@cache
def _guid(kind: str, name: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, f"{kind}:{name}"))


HOME_TENANT = tenant_id(HOME_TEAM)
