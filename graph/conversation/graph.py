"""The conversation graph.

intent   ─► business | guard
business ─► monitor  | guard
guard    ─► monitor  | business (once)
monitor  ─► end      | business (one rewrite) | handover (an interrupt)
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import structlog
from langgraph.errors import GraphRecursionError, NodeError, NodeTimeoutError
from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command, Overwrite, interrupt
from redis.exceptions import RedisError

from baton.errors import FenceLost, Misshapen, Outage, Unavailable
from graph.checkpoints.choice import Saver
from graph.checkpoints.fenced import SavingAtTheEnd, delete_thread
from graph.conversation.agents.business import BusinessAgent
from graph.conversation.agents.guard import GuardAgent
from graph.conversation.agents.intent import IntentAgent
from graph.conversation.agents.monitor import MonitorAgent
from graph.conversation.state import (
    ConversationState,
    TurnContext,
    draft_of,
    fault_of,
    parts_of,
    understanding_of,
)
from graph.conversation.values import Draft, Fault, HandoverReason, Part, Turn
from graph.thread import Thread
from graph.trail import RESTART, Trail
from graph.understanding import Understanding
from tools.fence import Fence

log = structlog.get_logger()
Agent = IntentAgent | GuardAgent | MonitorAgent
Release = Literal["hand_back", "resolve", "retry", "correct"]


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


def after_intent(state: ConversationState) -> Literal["business", "guard"]:
    return "guard" if state.get("fault") else "business"


def after_guard(state: ConversationState) -> Literal["business", "monitor"]:
    return "monitor" if state.get("fault") else "business"


def after_monitor(state: ConversationState) -> Literal["business", "handover", "__end__"]:
    if state["verdict"] == "send":
        return "__end__"
    return "business" if state["verdict"] == "rewrite" else "handover"


def routed(agent: Agent, router: Callable[[ConversationState], str]) -> Any:
    """An agent, and then its router. A conditional edge would cost as much as another node."""

    async def node(state: ConversationState, runtime: Runtime[TurnContext]) -> Command[Any]:
        update = await agent(state, runtime)
        return Command(update=update, goto=router(state | update))

    return node


async def handover(state: ConversationState) -> ConversationState:
    released = interrupt(state["reason"])
    return ConversationState(event_id=released["event_id"], path=[RESTART, "handover"])


async def to_guard(state: ConversationState, error: NodeError) -> Command[Literal["guard"]]:
    raised = error.error
    if isinstance(raised, FenceLost | RedisError):
        raise raised
    if isinstance(raised, Misshapen):
        fault = Fault(kind="error", cause=str(raised))
    elif isinstance(raised, Unavailable):
        outage, retry_after = isinstance(raised, Outage), raised.retry_after
        fault = Fault(kind="unavailable", cause=str(raised), outage=outage, retry_after=retry_after)
    elif isinstance(raised, NodeTimeoutError):
        fault = Fault(kind="error", cause=f"{error.node} ran out of time")
    else:
        log.error("node failed", node=error.node, exc_info=raised)
        fault = Fault(kind="error", cause=f"{type(raised).__name__} in {error.node}")
    return Command(goto="guard", update={"fault": fault.model_dump(), "path": [error.node]})


class ConversationGraph:
    def __init__(
        self,
        intent: IntentAgent,
        business: BusinessAgent,
        guard: GuardAgent,
        monitor: MonitorAgent,
        saver: Saver,
    ) -> None:
        # No retry policy: calls are retried in tools/, where Retry-After can be honoured.
        timeout = monitor.budget.seconds
        handler: Any = to_guard  # LangGraph's types do not yet list the `error` argument
        graph = StateGraph(ConversationState, context_schema=TurnContext)
        graph.add_node(
            "intent", routed(intent, after_intent), timeout=timeout, error_handler=handler
        )
        graph.add_node("business", business, timeout=timeout, error_handler=handler)
        graph.add_node("guard", routed(guard, after_guard), timeout=timeout)
        graph.add_node("monitor", routed(monitor, after_monitor))
        graph.add_node("handover", handover)
        graph.add_edge(START, "intent")
        graph.add_edge("business", "monitor")
        graph.add_edge("handover", END)
        self._graph = graph.compile(name="conversation")
        self._saver = saver
        self._budget = monitor.budget

    async def take_turn(
        self, fence: Fence, event_id: str, turn: Turn, context: TurnContext
    ) -> TurnResult:
        thread = self._thread(fence)
        given = ConversationState(
            event_id=event_id,
            turn=turn.model_dump(mode="json"),
            understanding=None,
            parts=[],
            local_only=turn.tokens_spent > self._budget.tokens,
            draft=None,
            fault=None,
            objection=None,
            verdict=None,
            reason=None,
            path=[RESTART],
        )
        # A reducer would add to the last turn's tokens.
        fresh = {**given, "tokens": Overwrite({})}
        replayed = await thread.has_seen(event_id)
        try:
            state = await thread.run(None if replayed else fresh, context)
        except GraphRecursionError:
            log.error("the conversation graph reached its recursion limit")
            fault = Fault(kind="error", cause="the graph reached its recursion limit")
            return TurnResult(None, [], Draft(), fault, "fault", None, [], {})
        return TurnResult(
            understanding=understanding_of(state),
            parts=parts_of(state) if state["understanding"] else [],
            draft=draft_of(state),
            fault=fault_of(state),
            hand_over=state["reason"],
            objection=state["objection"],
            path=state["path"] + (["handover"] if state["reason"] else []),
            tokens=state["tokens"],
        )

    async def release(self, fence: Fence, event_id: str, how: Release) -> None:
        """Resume from `handover`. Where staff stepped in unasked, there is nothing to resume."""
        thread = self._thread(fence)
        position = await thread.position()
        own_id = f"{event_id} release"  # the same event may go on to take a turn
        if position.has_seen(own_id):
            await thread.run(None, None)
        elif position.waits_at == "handover" and not position.has_seen(event_id):
            await thread.run(position.resume({"event_id": own_id, "verb": how}), None)

    async def forget(self, fence: Fence) -> None:
        """Drop all that the graph remembers of the conversation. Its actions are not touched."""
        await delete_thread(self._saver, fence, fence.conversation)

    def _thread(self, fence: Fence) -> Thread:
        return Thread(self._graph, SavingAtTheEnd(self._saver, fence, fence.conversation))
