"""langgraph-checkpoint-redis, for servers with the JSON and Search modules."""

from collections.abc import Collection
from uuid import uuid4

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import empty_checkpoint
from langgraph.checkpoint.redis.aio import AsyncRedisSaver
from langgraph.checkpoint.redis.key_registry import CheckpointKeyRegistry
from redis.asyncio import Redis
from redisvl.query import FilterQuery
from redisvl.query.filter import Tag

from baton import keys
from graph.checkpoints.saver import Saver


class SearchSaver(AsyncRedisSaver, Saver):
    def __init__(self, redis: Redis) -> None:
        super().__init__(
            redis_client=redis,
            checkpoint_prefix=keys.SEARCH_CHECKPOINTS,
            checkpoint_write_prefix=keys.SEARCH_WRITES,
        )
        self._client = redis

    async def try_out(self, prefix: str) -> None:
        """Do all that Baton does with a thread, on a new one. Raises if the server cannot."""
        thread = prefix + uuid4().hex
        at: RunnableConfig = {"configurable": {"thread_id": thread, "checkpoint_ns": ""}}
        try:
            for _ in range(2):  # one with a parent is read in another way
                at = await self.aput(at, empty_checkpoint(), {"source": "loop", "step": 0}, {})
            await self.aput_writes(at, [("trial", 1)], "trial")
            found = await self.aget_tuple(at)
            if not (found and found.pending_writes):
                raise LookupError("a checkpoint was not read back whole")
            await self.adelete_thread(thread)
            if await self.aget_tuple(at):
                raise LookupError("a checkpoint was not found for deletion")
        finally:
            async for key in self._client.scan_iter(f"*{thread}*", 5000):
                await self._client.delete(key)

    async def discard(self, thread_id: str, checkpoint_ids: Collection[str]) -> None:
        """The stock `aprune` keeps the newest checkpoint, which may be a stale worker's."""
        registries = [
            CheckpointKeyRegistry.make_write_keys_zset_key(thread_id, "", checkpoint_id)
            for checkpoint_id in checkpoint_ids
        ]
        writes = await self._client.zunion(registries)
        wanted = (Tag("thread_id") == thread_id) & (Tag("checkpoint_id") == list(checkpoint_ids))
        query = FilterQuery(wanted, ["checkpoint_id"], num_results=len(checkpoint_ids))
        checkpoints = [found["id"] for found in await self.checkpoints_index.query(query)]
        # Baton reads by id. This pointer would stay for ever once its checkpoint had gone.
        latest = self._make_redis_checkpoint_latest_key(thread_id, "")
        await self._client.delete(latest, *checkpoints, *registries, *writes)
