"""The channels that Baton is in: their names, whether they are shared, and which are served.

Slack's events keep this up to date, and a new listing every ten minutes makes up for any missed.

Redis: a hash with each channel under every id that it has had, and a mark of the last listing.
"""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from functools import partial
from time import monotonic

from redis.asyncio import Redis
from redis.exceptions import RedisError
from slack_sdk.web.async_client import AsyncWebClient

from baton import keys
from baton.errors import BatonError, Refused, Unavailable
from baton.text import storable
from bot.config.channels import Channels
from bot.platforms.slack.api import Json, pages, read
from bot.runtime.outbox.platform import Unreachable
from handover.model.places import Channel
from tools.replies import text

FEW = 20  # channels, which are asked about one by one
RELIST_SECONDS = 600
SNAPSHOT_SECONDS = 2
LOOK_UP_SECONDS = 1.5  # Slack must be answered within three


async def joined_channels(client: AsyncWebClient) -> AsyncIterator[Json]:
    kinds = "public_channel,private_channel"
    ask = partial(client.users_conversations, types=kinds, exclude_archived=True, limit=999)
    async for page in pages(lambda cursor: read(ask(cursor=cursor)), "channels"):
        for about in page:
            yield about


class SlackChannels:
    def __init__(self, client: AsyncWebClient, redis: Redis, named: Channels) -> None:
        self.named, self.staff = named, named.staff
        self.support = set(named.support)  # as of the last `load`
        self._client, self._redis = client, redis
        self._loaded_at = float("-inf")

    def __contains__(self, channel: str) -> bool:
        return channel in self.support or channel in self.staff

    @property
    def are_many(self) -> bool:
        return len(self.support) > FEW

    def serves(self, channel: Channel) -> bool:
        named = self.named
        is_named = not set(channel.ids).isdisjoint(named.support)
        return channel.id not in self.staff and (is_named or channel.is_among(named.patterns))

    async def of(self, id: str) -> Channel:
        """Raises Unavailable only if its name is unknown and decides whether it is served."""
        if known := await self._stored(id):
            return known
        if self.named.patterns and id not in self.named:
            try:
                return await asyncio.wait_for(self.refresh(id), LOOK_UP_SECONDS)
            except TimeoutError:
                raise Unavailable("Slack has not said what a channel is called") from None
        return Channel(id=id)

    async def first_id(self, id: str) -> str:
        return known.id if (known := await self._stored(id)) else id

    async def current_id(self, id: str) -> str:
        return known.ids[-1] if (known := await self._stored(id)) else id

    async def load(self) -> None:
        if monotonic() - self._loaded_at < SNAPSHOT_SECONDS:
            return
        known = await self._all()
        unknown = (id for id in self.named.support if id not in known)
        self.support = {*unknown, *(each.id for each in known.values() if self.serves(each))}
        self._loaded_at = monotonic()

    async def refresh(self, id: str) -> Channel:
        about = await self.about(id)
        known = await self._stored(id) or Channel(id=id)
        if about.get("name"):
            await self._keep([known := _described(known, about)])
        return known

    async def rename(self, id: str, name: str) -> None:
        if known := await self._stored(id):
            await self._keep([known.model_copy(update={"name": storable(name)})])

    async def change_id(self, old: str, new: str) -> None:
        known = await self._stored(old) or Channel(id=old)
        later = tuple(dict.fromkeys([*known.later_ids, new]))
        await self._keep([known.model_copy(update={"later_ids": later})])

    async def leave(self, id: str) -> None:
        if (known := await self._stored(id)) and not known.later_ids:
            await self._redis.hdel(keys.SLACK_CHANNELS, id)

    async def unreadable(self) -> list[str]:
        """Lists the channels, and gives those of the settings that Baton is not in."""
        named = self.named.support
        if len(named) <= FEW and not self.named.patterns:
            abouts = {id: await self.about(id) for id in named}
            known = await self._all()
            await self._keep(
                _described(known.get(id) or Channel(id=id), about)
                for id, about in abouts.items()
                if about.get("name")
            )
            return [id for id, about in abouts.items() if about.get("is_member") is False]
        # Processes that start together share one listing.
        if await self._redis.get(keys.SLACK_LISTED) is None:
            await self._relist()
        known = await self._all()
        return [id for id in named if id not in known]

    async def keep_listing(self) -> None:
        while True:
            await asyncio.sleep(RELIST_SECONDS)
            with suppress(BatonError, RedisError):  # the next round tries again
                await self.unreadable()

    async def _relist(self) -> None:
        known = await self._all()
        listed = [
            _described(known.get(about["id"]) or Channel(id=about["id"]), about)
            async for about in joined_channels(self._client)
        ]
        await self._keep(listed)
        present = {each.id for each in listed}
        if left := [id for id, each in known.items() if not (each.id in present or each.later_ids)]:
            await self._redis.hdel(keys.SLACK_CHANNELS, *left)
        await self._redis.set(keys.SLACK_LISTED, "", ex=RELIST_SECONDS - 1)

    async def about(self, id: str) -> Json:
        try:
            return dict((await read(self._client.conversations_info(channel=id)))["channel"])
        except Unreachable:
            return {"is_member": False}
        except Refused:
            return {}

    async def _stored(self, id: str) -> Channel | None:
        stored = await self._redis.hget(keys.SLACK_CHANNELS, id)
        return Channel.model_validate_json(stored) if stored else None

    async def _all(self) -> dict[str, Channel]:
        stored = await self._redis.hgetall(keys.SLACK_CHANNELS)
        return {text(id): Channel.model_validate_json(each) for id, each in stored.items()}

    async def _keep(self, channels: Iterable[Channel]) -> None:
        async with self._redis.pipeline() as write:
            for channel in channels:
                for id in channel.ids:
                    write.hset(keys.SLACK_CHANNELS, id, channel.model_dump_json())
            await write.execute()


def _described(known: Channel, about: Json) -> Channel:
    name = storable(about.get("name") or known.name)
    return known.model_copy(update={"name": name, "is_shared": bool(about.get("is_ext_shared"))})
