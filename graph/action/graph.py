"""Builds the action graph, starts its threads and resumes them.

A thread always pauses before `execute`. The caller then checks for a last-moment objection, such as
a withdrawal that is still in the inbox, and calls `execute` with what it found.
"""

from dataclasses import dataclass

from langgraph.graph import START, StateGraph

from baton.actions import Assessment
from graph.action.nodes import ActionNodes
from graph.action.state import VERBS_AT, ActionContext, ActionState, Progress, Resume
from graph.checkpoints.fenced import FencedSaver
from graph.checkpoints.saver import Saver
from graph.thread import Graph, Position, Thread
from graph.trail import Trail
from tools.actions.request import Request


@dataclass(frozen=True)
class ActionRun:
    progress: Progress
    path: Trail
    applied: bool  # False if the thread was not waiting for this decision
    is_about_to_write: bool


def build_graph(nodes: ActionNodes) -> Graph:
    # No retry policy: calls are retried in tools/, and only after a look-up.
    graph = StateGraph(ActionState, context_schema=ActionContext)
    graph.add_node("policy", nodes.policy)
    graph.add_node("confirm", nodes.confirm)
    graph.add_node("recheck", nodes.recheck)
    graph.add_node("approve", nodes.approve)
    graph.add_node("execute", nodes.execute)
    graph.add_node("wait", nodes.wait)
    graph.add_node("verify", nodes.verify)
    graph.add_node("settle", nodes.settle)
    graph.add_edge(START, "policy")
    return graph.compile(name="action", interrupt_before=["execute"])


class ActionGraph:
    def __init__(self, nodes: ActionNodes, saver: Saver) -> None:
        self._graph = build_graph(nodes)
        self._saver = saver
        self._gate = nodes.gate

    async def dry_run(self, request: Request, context: ActionContext) -> Assessment:
        """What `policy` would rule. It starts no thread and reserves nothing."""
        return await self._gate.assess(context.fence, request, context.say)

    async def start(self, request: Request, event_id: str, context: ActionContext) -> ActionRun:
        thread = self._thread(request.id, context)
        position = await thread.position()
        first = ActionState(
            event_id=event_id,
            request=request.model_dump(mode="json"),
            progress=Progress(stage="delayed").model_dump(mode="json"),
        )
        if position.next != "execute":
            await thread.run(
                None if position.state.get("request") else first, context, context.trace
            )
        return _result(await thread.position(), event_id)

    async def resume(self, action_id: str, decision: Resume, context: ActionContext) -> ActionRun:
        thread = self._thread(action_id, context)
        position = await thread.position()
        if not position.state.get("progress"):
            raise LookupError(f"action {action_id} has no checkpoint")
        stage = position.state["progress"]["stage"]
        verbs = ("check",) if stage == "done" else VERBS_AT.get(stage, ())  # done, and watched
        awaited = position.interrupt_id is not None and decision.verb in verbs
        if awaited and not position.has_seen(decision.event_id):
            await thread.run(
                position.resume(decision.model_dump(mode="json")), context, context.trace
            )
        elif position.next != "execute":
            await thread.run(None, context, context.trace)
        return _result(await thread.position(), decision.event_id)

    async def execute(self, action_id: str, event_id: str, context: ActionContext) -> ActionRun:
        thread = self._thread(action_id, context)
        await thread.run(None, context, context.trace)
        return _result(await thread.position(), event_id)

    async def pack(self, action_id: str, context: ActionContext) -> None:
        await self._thread(action_id, context).pack()

    def _thread(self, action_id: str, context: ActionContext) -> Thread:
        thread_id = f"{context.fence.conversation}/{action_id}"
        return Thread(self._graph, FencedSaver(self._saver, context.fence, thread_id))


def _result(position: Position, event_id: str) -> ActionRun:
    state, is_about_to_write = position.state, position.next == "execute"
    path = [*state["path"], str(position.next)] if position.interrupt_id else state["path"]
    progress = Progress.model_validate(state["progress"])
    return ActionRun(progress, path, position.has_seen(event_id), is_about_to_write)
