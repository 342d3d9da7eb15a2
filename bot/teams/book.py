"""What authenticated activities have shown: where each chat is served, and who is who.

Redis: a record for each chat, tenant and account, and a list of the voices in each thread.
"""

from dataclasses import dataclass
from datetime import timedelta

from redis.asyncio import Redis

from baton import keys
from baton.model import Value
from baton.text import storable
from bot.teams.activity import Activity
from handover.places import Place
from tools.replies import text

KEPT = timedelta(days=400)  # after it was last seen
VOICES_KEPT = timedelta(days=30)
VOICES = 50


class Chat(Value):
    service_url: str
    tenant: str
    is_personal: bool = False


class Known(Value):
    account: str  # the id under which this bot, and no other, knows them
    name: str
    chat: str  # one that they are a member of


@dataclass(frozen=True)
class Book:
    redis: Redis
    home_tenant: str

    async def note_chat(self, activity: Activity) -> None:
        tenants = Chat(service_url=activity.service_url, tenant=activity.tenant)
        own = tenants.model_copy(update={"is_personal": activity.is_personal})
        async with self.redis.pipeline() as write:
            write.set(keys.teams_chat(activity.place.channel), own.model_dump_json(), ex=KEPT)
            write.set(keys.teams_chat(activity.tenant), tenants.model_dump_json())
            await write.execute()

    async def note_person(self, activity: Activity, person_id: str) -> None:
        place, name = activity.place, storable(activity.sender.name or "")
        known = Known(account=activity.sender.id, name=name, chat=place.channel)
        async with self.redis.pipeline() as write:
            write.set(keys.teams_account(person_id), known.model_dump_json(), ex=KEPT)
            if place.thread and activity.type == "message":
                voices = _voices(place)
                (write.lpush if place.thread == activity.id else write.rpush)(voices, person_id)
                write.ltrim(voices, 0, VOICES - 1)
                write.expire(voices, VOICES_KEPT)
            await write.execute()

    async def chat(self, chat_id: str) -> Chat | None:
        """A channel that has sent nothing yet is taken to be the app's own tenant's."""
        found = await self.redis.mget([keys.teams_chat(id) for id in (chat_id, self.home_tenant)])
        return next((Chat.model_validate_json(stored) for stored in found if stored), None)

    async def person(self, person_id: str) -> Known | None:
        stored = await self.redis.get(keys.teams_account(person_id))
        return Known.model_validate_json(stored) if stored else None

    async def voices(self, thread: Place) -> list[str]:
        """Whoever began it comes first. A bot cannot read a thread's history."""
        return list(dict.fromkeys(map(text, await self.redis.lrange(_voices(thread), 0, -1))))


def _voices(thread: Place) -> str:
    return keys.teams_voices(f"{thread.channel}:{thread.thread}")
