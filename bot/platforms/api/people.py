"""The API's people and places. The caller vouches for a person, so their id holds it all."""

from baton.people import Person
from bot.platforms.directory import Directory
from handover.model.places import Place

PLATFORM = "api"
_CUSTOMER, _STAFF = f"{PLATFORM}:customer:", f"{PLATFORM}:staff:"
CALLER = Place(platform=PLATFORM, channel="caller")
NO_CHANNEL = Place(platform=PLATFORM, channel="staff")  # on a desk with no chat platform


def customer_id(email: str) -> str:
    return _CUSTOMER + email.lower()


def staff_id(by: str) -> str:
    return _STAFF + by


def conversation_of(ticket_id: str) -> str:
    return f"{PLATFORM}-{ticket_id}"


def is_api_conversation(conversation: str) -> bool:
    return conversation.startswith(conversation_of(""))


class ApiDirectory(Directory):
    async def person(self, person_id: str, *, fresh: bool = False) -> Person:
        is_staff = person_id.startswith(_STAFF)
        given = person_id.removeprefix(_STAFF if is_staff else _CUSTOMER)
        name, at, _ = given.partition("@")
        email = given.lower() if at else None
        return Person(id=person_id, name=name or given, email=email, is_staff=is_staff)
