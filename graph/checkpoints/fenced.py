"""Fences either saver, for one run of one thread.

Anyone can write a checkpoint, but only the fence's holder can make it the thread's head, and
reads go by the head. So a worker that wakes from a pause cannot roll a conversation back.

Redis: fields `head:<thread>` of the conversation's hash.
"""

from collections.abc import Sequence
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    get_checkpoint_id,
)
from langgraph.checkpoint.serde.types import ERROR

from baton.errors import FenceLost
from graph.checkpoints.choice import Saver
from tools.fence import Fence
from tools.replies import text

HEAD = "head:"
HANDLED = "__error_source_node__"  # LangGraph writes this beside an error that has a handler


class FencedSaver(BaseCheckpointSaver[Any]):
    def __init__(self, saver: Saver, fence: Fence, thread: str) -> None:
        super().__init__(serde=saver.serde)
        self._saver = saver
        self._fence = fence
        self._thread = thread
        self._superseded: set[str] = set()
        self._has_failed = False

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        [head] = await self._fence.write(("HGET", self._fence.key, HEAD + self._thread))
        if head is None:
            return None
        address = {"thread_id": self._thread, "checkpoint_ns": "", "checkpoint_id": text(head)}
        found = await self._saver.aget_tuple({"configurable": address})
        if found is None:
            await self._fence.write()  # a successor that has moved on explains the absence
        return found

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        if self._has_failed:
            # When an error handler raises, LangGraph still checkpoints past the failed node, and
            # a replay would find the turn finished with nothing done.
            return config
        saved = await self._saver.aput(config, checkpoint, metadata, new_versions)
        try:
            await self._fence.write(
                ("HSET", self._fence.key, HEAD + self._thread, checkpoint["id"])
            )
        except FenceLost:
            if checkpoint["id"] != get_checkpoint_id(config):
                await self._saver.discard(self._thread, [checkpoint["id"]])
            raise
        if (parent := get_checkpoint_id(config)) and parent != checkpoint["id"]:
            self._superseded.add(parent)
        return saved

    async def aput_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        # A failure is not saved: replay would act on it, though it may be a stale worker's.
        channels = {channel for channel, _ in writes}
        if ERROR not in channels:
            await self._saver.aput_writes(config, writes, task_id, task_path)
        elif HANDLED not in channels:
            self._has_failed = True

    def get_next_version(self, current: Any, channel: Any) -> Any:
        return self._saver.get_next_version(current, channel)

    async def drop_superseded(self) -> None:
        """Remove only what this run superseded."""
        if self._superseded:
            await self._saver.discard(self._thread, self._superseded)


async def delete_threads(saver: Saver, fence: Fence) -> None:
    """Remove every checkpoint of a conversation and of its actions."""
    [fields] = await fence.write(("HKEYS", fence.key))
    for field in map(text, fields):
        if field.startswith(HEAD):
            await delete_thread(saver, fence, field.removeprefix(HEAD))


async def delete_thread(saver: Saver, fence: Fence, thread: str) -> None:
    await fence.write()  # the saver itself is not fenced
    await saver.adelete_thread(thread)
    await fence.write(("HDEL", fence.key, HEAD + thread))
