"""A checkpoint saver on Redis's core commands, for servers without the JSON and Search modules.

Redis: one hash for each thread. Threads are pruned after every run, so it is read whole.
"""

import zlib
from collections.abc import AsyncIterator, Collection, Iterator, Sequence
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    WRITES_IDX_MAP,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    get_checkpoint_id,
    get_checkpoint_metadata,
)
from redis.asyncio import Redis

from baton import keys
from graph.checkpoints.saver import Saver
from tools.replies import text
from tools.scripts import run_script

# A field is `id SEP namespace` for a checkpoint, with `SEP task SEP index` added for its writes.
SEP = "\x1f"

_DISCARD = """
for _, field in ipairs(redis.call('HKEYS', KEYS[1])) do
  for _, prefix in ipairs(ARGV) do
    if field:sub(1, #prefix) == prefix then redis.call('HDEL', KEYS[1], field) end
  end
end
"""


class CoreSaver(Saver):
    def __init__(self, redis: Redis) -> None:
        super().__init__()
        self._redis = redis

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        thread, namespace = _address(config)
        found = self._tuples(thread, await self._read(thread), namespace, get_checkpoint_id(config))
        return next(found, None)

    async def alist(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> AsyncIterator[CheckpointTuple]:
        wanted = config["configurable"] if config else {}
        threads = [wanted["thread_id"]] if wanted else await self._threads()
        before_id = get_checkpoint_id(before) if before else None
        matches = [
            saved
            for thread in threads
            for saved in self._tuples(
                thread,
                await self._read(thread),
                wanted.get("checkpoint_ns"),
                wanted.get("checkpoint_id"),
            )
            if (before_id is None or saved.checkpoint["id"] < before_id)
            and all(saved.metadata.get(key) == value for key, value in (filter or {}).items())
        ]
        for saved in matches[:limit]:
            yield saved

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        thread, namespace = _address(config)
        saved = [checkpoint, get_checkpoint_metadata(config, metadata), get_checkpoint_id(config)]
        field = SEP.join([checkpoint["id"], namespace])
        await self._redis.hset(keys.checkpoints(thread), field, self._dump(saved))
        return _config(thread, namespace, checkpoint["id"])

    async def aput_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        thread, namespace = _address(config)
        key = keys.checkpoints(thread)
        task = SEP.join([config["configurable"]["checkpoint_id"], namespace, task_id])
        async with self._redis.pipeline() as pipe:
            # A task's own writes stand as first saved. Errors, interrupts and resumes are replaced.
            if own := [write for write in writes if write[0] not in WRITES_IDX_MAP]:
                pipe.hsetnx(key, f"{task}{SEP}0", self._dump(own))
            for write in writes:
                if index := WRITES_IDX_MAP.get(write[0]):
                    pipe.hset(key, f"{task}{SEP}{index}", self._dump([write]))
            await pipe.execute()

    async def adelete_thread(self, thread_id: str) -> None:
        await self._redis.delete(keys.checkpoints(thread_id))

    async def discard(self, thread_id: str, checkpoint_ids: Collection[str]) -> None:
        prefixes = (id + SEP for id in checkpoint_ids)
        await run_script(self._redis, _DISCARD, [keys.checkpoints(thread_id)], *prefixes)

    async def _read(self, thread: str) -> dict[tuple[str, ...], Any]:
        fields = await self._redis.hgetall(keys.checkpoints(thread))
        return {tuple(text(field).split(SEP)): value for field, value in fields.items()}

    async def _threads(self) -> list[str]:
        found = self._redis.scan_iter(keys.checkpoints("*"))
        return [text(key).removeprefix(keys.checkpoints("")) async for key in found]

    def _tuples(
        self,
        thread: str,
        fields: dict[tuple[str, ...], bytes],
        namespace: str | None,
        checkpoint_id: str | None,
    ) -> Iterator[CheckpointTuple]:
        """Newest first. None matches any namespace, or any id."""
        for found, space in sorted((field for field in fields if len(field) == 2), reverse=True):
            if namespace not in (None, space) or checkpoint_id not in (None, found):
                continue
            checkpoint, metadata, parent = self._load(fields[found, space])
            writes = [
                (field[2], channel, value)
                for field in sorted(fields)
                if len(field) == 4 and field[:2] == (found, space)
                for channel, value in self._load(fields[field])
            ]
            parent_config = _config(thread, space, parent) if parent else None
            config = _config(thread, space, found)
            yield CheckpointTuple(config, checkpoint, metadata, parent_config, writes)

    def _dump(self, value: object) -> bytes:
        encoding, data = self.serde.dumps_typed(value)
        return encoding.encode() + b":" + zlib.compress(data, level=1)

    def _load(self, stored: bytes) -> Any:
        encoding, _, data = stored.partition(b":")
        return self.serde.loads_typed((encoding.decode(), zlib.decompress(data)))


def _address(config: RunnableConfig) -> tuple[str, str]:
    return config["configurable"]["thread_id"], config["configurable"].get("checkpoint_ns", "")


def _config(thread: str, namespace: str, checkpoint_id: str) -> RunnableConfig:
    address = {"thread_id": thread, "checkpoint_ns": namespace, "checkpoint_id": checkpoint_id}
    return {"configurable": address}
