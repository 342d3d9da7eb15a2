"""Redraw the two graphs' pictures in docs/contributing/architecture.md.

python -m scripts.draw_graphs
"""

import re
from pathlib import Path
from typing import Any
from unittest.mock import sentinel

from graph.action import graph as action
from graph.action.nodes import ActionNodes
from graph.conversation import graph as conversation
from graph.conversation.agents.business import BusinessAgent
from graph.conversation.agents.guard import GuardAgent
from graph.conversation.agents.intent import IntentAgent
from graph.conversation.agents.monitor import MonitorAgent
from graph.conversation.budget import Budget
from graph.thread import Graph

PAGE = Path(__file__).parents[1] / "docs/contributing/architecture.md"


def without_clients(part: Any) -> Any:
    """Drawing runs no node, so it needs nothing that a node would use."""
    return part(**dict.fromkeys(part.__dataclass_fields__, sentinel.unused))


def picture(graph: Graph) -> str:
    names = {"__start__": "start([start])", "__end__": "finish([end])"}
    lines = [
        f"    {names.get(a, a)} {'-.->' if is_conditional else '-->'} {names.get(b, b)}"
        for a, b, _, is_conditional in sorted(graph.get_graph().edges)
        if "__error_handler__" not in a + b
    ]
    return "\n".join([f"%% {graph.get_name()}", "flowchart LR", *lines])


def redrawn(page: str) -> str:
    intent, business, guard = map(without_clients, (IntentAgent, BusinessAgent, GuardAgent))
    for graph in (
        conversation.build_graph(intent, business, guard, MonitorAgent(Budget())),
        action.build_graph(without_clients(ActionNodes)),
    ):
        page, found = re.subn(rf"%% {graph.get_name()}\n[^`]*", f"{picture(graph)}\n", page)
        if not found:
            raise LookupError(f"{PAGE} has no picture of the {graph.get_name()} graph")
    return page


if __name__ == "__main__":
    PAGE.write_text(redrawn(PAGE.read_text()))
