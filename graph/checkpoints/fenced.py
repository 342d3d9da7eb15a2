"""Fences either saver, for one run of one thread.

Anyone can write a checkpoint, but only the fence's holder can make it the thread's head, and
reads go by the head. So a worker that wakes from a pause cannot roll a conversation back.

Redis: fields `head:<thread>` of the conversation's hash. Each holds a checkpoint's id, or the
state of a thread that has been packed.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    copy_checkpoint,
    empty_checkpoint,
    get_checkpoint_id,
)
from langgraph.checkpoint.serde.types import ERROR
from langgraph.types import Durability

from baton.errors import FenceLost
from graph.checkpoints.saver import Saver
from tools.fence import Fence
from tools.packing import is_packed, pack, unpack
from tools.replies import text

HEAD = "head:"


class FencedSaver(BaseCheckpointSaver[Any]):
    # A node must not start until the checkpoint before it has been accepted.
    durability: Durability = "sync"

    def __init__(self, saver: Saver, fence: Fence, thread: str) -> None:
        super().__init__(serde=saver.serde)
        self._saver = saver
        self._fence = fence
        self.thread = thread
        self._field = HEAD + thread
        self._superseded: set[str] = set()

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        [head] = await self._fence.write(("HGET", self._fence.key, self._field))
        if head is None:
            return None
        if is_packed(head):
            return self._ended_with(json.loads(unpack(head)))
        found = await self._saver.aget_tuple(self._address(text(head)))
        if found is None:
            await self._fence.write()  # raises FenceLost if it was a successor that pruned it
        return found

    async def pack(self, state: Mapping[str, Any]) -> None:
        """Put the state of a thread that has ended in place of its checkpoint, which is larger."""
        packed = pack(json.dumps(state, separators=(",", ":")).encode())
        head, _ = await self._fence.write(
            ("HGET", self._fence.key, self._field), ("HSET", self._fence.key, self._field, packed)
        )
        if not is_packed(head):
            await self._saver.discard(self.thread, [text(head)])

    def _ended_with(self, state: dict[str, Any]) -> CheckpointTuple:
        checkpoint = empty_checkpoint()
        checkpoint["channel_values"] = state
        checkpoint["channel_versions"] = dict.fromkeys(state, self.get_next_version(None, None))
        metadata = CheckpointMetadata(source="loop", step=0, parents={})
        return CheckpointTuple(self._address(checkpoint["id"]), checkpoint, metadata, None, [])

    def _address(self, checkpoint_id: str) -> RunnableConfig:
        address = {"thread_id": self.thread, "checkpoint_ns": "", "checkpoint_id": checkpoint_id}
        return {"configurable": address}

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        saved = await self._saver.aput(config, checkpoint, metadata, new_versions)
        await self._make_head(config, checkpoint)
        return saved

    async def _make_head(self, config: RunnableConfig, checkpoint: Checkpoint) -> None:
        try:
            await self._fence.write(("HSET", self._fence.key, self._field, checkpoint["id"]))
        except FenceLost:
            if checkpoint["id"] != get_checkpoint_id(config):
                await self._saver.discard(self.thread, [checkpoint["id"]])
            raise
        if (parent := get_checkpoint_id(config)) and parent != checkpoint["id"]:
            self._superseded.add(parent)

    async def aput_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        # A node's error is not saved: it may be a replaced worker's, and the next must not see it.
        if all(channel != ERROR for channel, _ in writes):
            await self._saver.aput_writes(config, writes, task_id, task_path)

    def get_next_version(self, current: Any, channel: Any) -> Any:
        return self._saver.get_next_version(current, channel)

    async def finish(self) -> None:
        """After a run that went well. It removes only what that run superseded."""
        if self._superseded:
            await self._saver.discard(self.thread, self._superseded)


class SavingAtTheEnd(FencedSaver):
    """For a graph that only reads: a run that fails leaves no trace, and starts again."""

    durability: Durability = "exit"

    def __init__(self, saver: Saver, fence: Fence, thread: str) -> None:
        super().__init__(saver, fence, thread)
        self._last: tuple[RunnableConfig, Checkpoint, CheckpointMetadata, ChannelVersions] | None
        self._last = None
        self._writes: list[tuple[RunnableConfig, Sequence[tuple[str, Any]], str, str]] = []
        self._has_read = False
        self._head: CheckpointTuple | None = None

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        """The head cannot change before `finish`, so it is read once."""
        if not self._has_read:
            self._head, self._has_read = await super().aget_tuple(config), True
        if (head := self._head) is None:
            return None
        # LangGraph changes what it is given.
        writes = list(head.pending_writes or ())
        return head._replace(checkpoint=copy_checkpoint(head.checkpoint), pending_writes=writes)

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        self._last = config, checkpoint, metadata, new_versions
        return {"configurable": {**config["configurable"], "checkpoint_id": checkpoint["id"]}}

    async def aput_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        self._writes.append((config, writes, task_id, task_path))

    async def finish(self) -> None:
        if self._last:
            config, checkpoint, _, _ = self._last
            await self._saver.aput(*self._last)
            for write in self._writes:  # an interrupt must be saved before it becomes the head
                if get_checkpoint_id(write[0]) == checkpoint["id"]:
                    await super().aput_writes(*write)
            await self._make_head(config, checkpoint)
            self._has_read = False
        await super().finish()


async def delete_thread(saver: Saver, fence: Fence, thread: str) -> None:
    await fence.write()  # the saver itself is not fenced
    await saver.adelete_thread(thread)
    await fence.write(("HDEL", fence.key, HEAD + thread))
