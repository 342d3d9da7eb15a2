"""Runs one thread of a graph for one event, so that a replay continues and never repeats."""

from collections.abc import AsyncGenerator, Collection
from contextlib import aclosing
from copy import copy
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any, cast

from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from graph.checkpoints.fenced import FencedSaver

RECURSION_LIMIT = 25
# Raise this when a node is renamed or the state changes shape, and migrate what waits.
GRAPH_VERSION = "1"

Graph = CompiledStateGraph[Any, Any, Any, Any]
NodeTime = tuple[str, str, float]  # the graph, the node, and its seconds


@dataclass
class NodeTrace:
    """The nodes that one event runs, for the metrics."""

    times: list[NodeTime] = field(default_factory=list)

    async def began(self, graph: str, node: str) -> None:
        """A subclass can show progress as it happens."""


@dataclass(frozen=True)
class Position:
    """Where a thread stands: its state, its next node, and the interrupt that it waits at."""

    state: Any
    next: str | None
    interrupt_id: str | None

    def has_seen(self, event_id: str) -> bool:
        return bool(self.state.get("event_id") == event_id)

    def resume(self, value: object) -> Command[Any]:
        # By id, so that the value cannot land on a later interrupt.
        return Command(resume={self.interrupt_id: value})


class Thread:
    def __init__(self, graph: Graph, saver: FencedSaver) -> None:
        self._saver = saver
        self._graph = copy(graph)  # its own `copy` would build and validate it anew
        self._graph.checkpointer = saver
        self._config: RunnableConfig = {
            "configurable": {"thread_id": saver.thread},
            "recursion_limit": RECURSION_LIMIT,
        }

    async def has_seen(self, event_id: str) -> bool:
        saved = await self._saver.aget_tuple(self._config)
        return saved is not None and saved.checkpoint["channel_values"].get("event_id") == event_id

    async def position(self) -> Position:
        snapshot = await self._graph.aget_state(self._config)
        if not snapshot.tasks:
            return Position(snapshot.values, None, None)
        [task] = snapshot.tasks  # neither graph runs nodes in parallel
        is_waiting = task.interrupts and task.name in snapshot.next
        return Position(snapshot.values, task.name, task.interrupts[0].id if is_waiting else None)

    async def pack(self, without: Collection[str] = ()) -> None:
        """Keep its state in less room. A thread that has yet to end is left as it is."""
        position = await self.position()
        if position.state and position.next is None:
            await self._saver.pack({k: v for k, v in position.state.items() if k not in without})

    async def run(self, given: object, context: object, trace: NodeTrace) -> Any:
        """Run to the end or to an interrupt. With None, continue from the last checkpoint."""
        steps = self._graph.astream(
            given,
            self._config,
            context=context,
            durability=self._saver.durability,
            stream_mode=["tasks", "values"],
        )
        state: Any = None
        began: dict[str, float] = {}
        graph = self._graph.get_name()
        async with aclosing(cast(AsyncGenerator[tuple[str, Any], None], steps)) as running:
            async for mode, step in running:
                if mode == "values":
                    state = step
                elif "input" in step:
                    await trace.began(graph, step["name"])
                    began[step["id"]] = perf_counter()
                elif step["id"] in began and not step.get("interrupts"):
                    trace.times.append(
                        (graph, step["name"], perf_counter() - began.pop(step["id"]))
                    )
        await self._saver.finish()
        return state
