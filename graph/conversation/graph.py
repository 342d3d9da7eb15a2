"""Builds the conversation graph and runs its turns.

docs/contributing/architecture.md has its picture.
"""

from dataclasses import dataclass
from typing import Any, Literal, TypedDict

import structlog
from langgraph.errors import GraphRecursionError, NodeError, NodeTimeoutError
from langgraph.graph import START, StateGraph
from langgraph.types import Command, Overwrite, interrupt
from redis.exceptions import RedisError

from baton.errors import FenceLost, Unavailable
from graph.checkpoints.fenced import SavingAtTheEnd, delete_thread
from graph.checkpoints.saver import Saver
from graph.conversation.agents.business import BusinessAgent
from graph.conversation.agents.guard import GuardAgent
from graph.conversation.agents.intent import IntentAgent
from graph.conversation.agents.monitor import MonitorAgent
from graph.conversation.state import (
    ConversationState,
    Json,
    TurnContext,
    draft_of,
    fault_of,
    focus_of,
    reading_of,
)
from graph.dialogue.values import Draft, Fault, HandoverReason, OpenRequest, Part, Turn
from graph.thread import Graph, NodeTrace, Thread
from graph.trail import RESTART, Trail
from graph.understanding import Understanding
from tools.fence import Fence

log = structlog.get_logger()


@dataclass(frozen=True)
class TurnResult:
    understanding: Understanding | None
    parts: list[Part]
    draft: Draft
    fault: Fault | None
    hand_over: HandoverReason | None
    objection: str | None
    path: Trail
    tokens: dict[str, int]
    language: str | None = None  # of the reply, if the reader changed it
    open_requests: tuple[OpenRequest, ...] = ()


# These are async because LangGraph would run each plain function in another thread.
async def after_intent(state: ConversationState) -> Literal["business", "guard"]:
    return "guard" if state.get("fault") else "business"


async def after_guard(state: ConversationState) -> Literal["business", "monitor"]:
    return "monitor" if state.get("fault") else "business"


async def after_monitor(state: ConversationState) -> Literal["business", "handover", "__end__"]:
    if state["verdict"] == "send":
        return "__end__"
    return "business" if state["verdict"] == "rewrite" else "handover"


class Release(TypedDict):
    """What staff's decision resumes the `handover` interrupt with."""

    event_id: str
    turn: Json | None  # after Try again or Correct, the request that the bot is to serve


async def handover(state: ConversationState) -> Command[Literal["intent", "__end__"]]:
    release: Release = interrupt(state["reason"])
    if turn := release.get("turn"):
        return Command(goto="intent", update=_new_turn(release["event_id"], turn))
    update = ConversationState(event_id=release["event_id"], path=[RESTART, "handover"])
    return Command(goto="__end__", update=update)


async def to_guard(state: ConversationState, error: NodeError) -> Command[Literal["guard"]]:
    raised = error.error
    if isinstance(raised, FenceLost | RedisError):
        raise raised
    if isinstance(raised, Unavailable):
        fault = Fault.of(raised)
    elif isinstance(raised, NodeTimeoutError):
        fault = Fault(kind="error", cause=f"{error.node} ran out of time")
    else:
        log.error("node failed", node=error.node, exc_info=raised)
        fault = Fault(kind="error", cause=f"{type(raised).__name__} in {error.node}")
    return Command(goto="guard", update={"fault": fault.model_dump(), "path": [error.node]})


def build_graph(
    intent: IntentAgent, business: BusinessAgent, guard: GuardAgent, monitor: MonitorAgent
) -> Graph:
    # No retry policy: calls are retried in tools/, where Retry-After can be honoured.
    timeout = monitor.budget.seconds
    handler: Any = to_guard  # LangGraph's types do not yet list the `error` argument
    graph = StateGraph(ConversationState, context_schema=TurnContext)
    graph.add_node("intent", intent, timeout=timeout, error_handler=handler)
    graph.add_node(
        "business", business, timeout=timeout, error_handler=handler, destinations=("guard",)
    )
    graph.add_node("guard", guard, timeout=timeout)
    graph.add_node("monitor", monitor)
    graph.add_node("handover", handover)
    graph.add_edge(START, "intent")
    graph.add_conditional_edges("intent", after_intent)
    graph.add_edge("business", "monitor")
    graph.add_conditional_edges("guard", after_guard)
    graph.add_conditional_edges("monitor", after_monitor)
    return graph.compile(name="conversation")


def _new_turn(event_id: str, turn: Json) -> dict[str, Any]:
    """Clears what the last turn left. `Overwrite` gets past the reducer that adds tokens up."""
    cleared = ("reading", "draft", "next_focus", "fault", "objection", "verdict", "reason")
    fresh = {"event_id": event_id, "turn": turn, "tokens": Overwrite({})}
    return dict.fromkeys(cleared) | fresh | {"local_only": False, "path": [RESTART]}


@dataclass(frozen=True)
class ConversationGraph:
    graph: Graph
    saver: Saver

    async def take_turn(
        self, fence: Fence, event_id: str, turn: Turn, context: TurnContext, trace: NodeTrace
    ) -> TurnResult:
        thread, stored = self._thread(fence), turn.model_dump(mode="json")
        given: object = _new_turn(event_id, stored)
        # A turn that the last release ran but did not commit has no `reading`, so it runs again.
        if await thread.has_seen(event_id) and "reading" in (await thread.position()).state:
            given = None
        elif turn.from_staff and (position := await thread.position()).interrupt_id:
            given = position.resume(Release(event_id=event_id, turn=stored))
        try:
            state = await thread.run(given, context, trace)
        except GraphRecursionError:
            log.error("the conversation graph reached its recursion limit")
            fault = Fault(kind="error", cause="the graph reached its recursion limit")
            return TurnResult(None, [], Draft(), fault, "fault", None, [], {})
        reading = reading_of(state)
        return TurnResult(
            understanding=reading.understanding if reading else None,
            parts=list(reading.parts) if reading else [],
            language=reading.language if reading else None,
            open_requests=focus_of(state, context.customer).requests,
            draft=draft_of(state),
            fault=fault_of(state),
            hand_over=state["reason"],
            objection=state["objection"],
            path=state["path"] + (["handover"] if state["reason"] else []),
            tokens=state["tokens"],
        )

    async def release(self, fence: Fence, event_id: str, trace: NodeTrace) -> None:
        """End a handover with no new turn. If staff stepped in unasked, nothing waits."""
        thread = self._thread(fence)
        position = await thread.position()
        own_id = f"{event_id} release"  # the same event may go on to take a turn
        if position.interrupt_id and not position.has_seen(event_id):
            await thread.run(position.resume(Release(event_id=own_id, turn=None)), None, trace)

    async def pack(self, fence: Fence) -> None:
        """What the next turn would overwrite is not kept."""
        await self._thread(fence).pack(without=_new_turn("", {}).keys())

    async def forget(self, fence: Fence) -> None:
        """Drop all that the graph remembers of the conversation. Its actions are not touched."""
        await delete_thread(self.saver, fence, fence.conversation)

    def _thread(self, fence: Fence) -> Thread:
        return Thread(self.graph, SavingAtTheEnd(self.saver, fence, fence.conversation))
