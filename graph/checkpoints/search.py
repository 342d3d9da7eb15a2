"""langgraph-checkpoint-redis, for servers with the JSON and Search modules."""

from collections.abc import Collection

from langgraph.checkpoint.redis.aio import AsyncRedisSaver
from langgraph.checkpoint.redis.key_registry import CheckpointKeyRegistry
from redis.asyncio import Redis

from baton import keys


class SearchSaver(AsyncRedisSaver):
    def __init__(self, redis: Redis) -> None:
        super().__init__(
            redis_client=redis,
            checkpoint_prefix=keys.SEARCH_CHECKPOINTS,
            checkpoint_write_prefix=keys.SEARCH_WRITES,
        )
        self._client = redis

    async def discard(self, thread_id: str, checkpoint_ids: Collection[str]) -> None:
        """The stock `aprune` keeps the newest checkpoint, which may be a stale worker's."""
        registries = [
            CheckpointKeyRegistry.make_write_keys_zset_key(thread_id, "", checkpoint_id)
            for checkpoint_id in checkpoint_ids
        ]
        writes = await self._client.zunion(registries)
        checkpoints = [self._make_redis_checkpoint_key(thread_id, "", id) for id in checkpoint_ids]
        await self._client.delete(*checkpoints, *registries, *writes)
