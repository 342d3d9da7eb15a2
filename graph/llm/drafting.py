"""The business agent's use of an LLM: a tool-calling agent that drafts one reply."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.runnables.config import var_child_runnable_config

from baton.errors import Unavailable
from baton.wording import Wording
from graph.conversation.answers import Answers
from graph.conversation.dialogue import WRITES
from graph.conversation.errands import Errands
from graph.conversation.state import TurnContext
from graph.conversation.values import Draft, Focus, Part, Said
from graph.llm import prompts
from graph.llm.model import Meter, Model, ModelOptions, Nonsense, as_script
from graph.llm.toolbox import Toolbox

LONGEST_REPLY = 1000
_OFFERS_PERSON = re.compile(r"(?:\b(?:person|colleague|human|agent)\b|人工|同事)[^.。]*[?？]$")


@dataclass(frozen=True)
class Brief:
    """What a draft needs to know besides the request."""

    context: TurnContext
    history: list[Said]
    confirming: bool
    rejected: tuple[str, str] | None  # the draft that the monitor sent back, and why
    meter: Meter


class _GaveUp(Exception):
    """The model failed. A failing shop raises Unavailable, and must reach the guard instead."""


class _Guarded(AgentMiddleware[Any, Any]):
    """Puts each of the agent's calls through the breaker, and limits their number."""

    def __init__(self, model: Model, meter: Meter, calls: int) -> None:
        super().__init__()
        self._model, self._meter, self._calls_left = model, meter, calls

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        async def ask() -> ModelResponse[Any]:
            response = await handler(request)
            reply = response.result[0]
            self._meter.count(self._model.name, request.messages, reply)
            self._calls_left -= 1
            if isinstance(reply, AIMessage) and reply.tool_calls:
                if not self._calls_left or len(reply.tool_calls) > 5:
                    raise Nonsense("kept calling tools")
            elif not 0 < len(reply.text.strip()) <= LONGEST_REPLY:
                raise Nonsense("gave an empty or endless reply")
            return response

        try:
            return await self._model.call(ask, self._meter)
        except Unavailable:
            raise _GaveUp from None


@dataclass(frozen=True)
class Drafter:
    model: Model
    options: ModelOptions
    errands: Errands | None
    answers: Answers
    say: Wording

    async def draft(self, part: Part, focus: Focus, brief: Brief) -> tuple[Draft, Focus] | None:
        """None leaves the request to the local path."""
        if brief.meter.resting:
            return None
        box = Toolbox(self.errands, self.answers, part, focus, brief.context)
        try:
            text = _as_plain_text(await self._run(box, brief))
        except _GaveUp:
            return None
        if box.settled:
            return box.settled
        # A request for a change must end in a proposal, and an answer must rest on something.
        if part.understanding.intent in WRITES or not box.evidence:
            return None
        if box.orders_read:
            focus = focus.model_copy(update={"order_id": box.orders_read[-1].id})
        link = next((link for link in box.links if link.url in text), None)
        if link:  # it is shown under the text
            text = text.replace(f" ({link.url})", "").removesuffix(link.url).rstrip(" \n:")
        if link is None and box.links and part.understanding.intent == "question":
            link = box.links[0]
        draft = Draft(
            text=text,
            link=link,
            model_text=text,
            asks=text.endswith(("?", "？")),
            offers_person=bool(_OFFERS_PERSON.search(text)),
            note=self.say("tried.model", model=self.model.name),
            order=box.order_in_hand(),
            evidence=tuple(box.evidence),
            finished=box.finished,
        )
        return draft, focus

    async def _run(self, box: Toolbox, brief: Brief) -> str:
        instructions = prompts.DRAFT.format(
            language=self.say("language.name"),
            intent=box.part.understanding.intent,
            order=box.focus.order_id or "none",
        )
        if brief.rejected:
            text, objection = brief.rejected
            instructions += "\n\n" + prompts.REWRITE.format(text=text, objection=objection)
        agent = create_agent(
            self.model.chat,
            box.tools(),
            system_prompt=instructions,
            middleware=[_Guarded(self.model, brief.meter, self.options.calls)],
            checkpointer=False,  # it only reads, so a replay can start it again
        )
        script = as_script([*brief.history, Said(role="customer", text=box.part.text)])
        # Not as a subgraph of the conversation, whose settings it would inherit.
        outer = var_child_runnable_config.set(None)
        try:
            result = await agent.ainvoke({"messages": [HumanMessage(script)]})
        finally:
            var_child_runnable_config.reset(outer)
        return str(result["messages"][-1].text).strip()


def _as_plain_text(reply: str) -> str:
    """Models write Markdown even when asked not to."""
    unlinked = re.sub(r"\[([^\]]*)\]\((\S+?)\)", r"\1 (\2)", reply)
    return re.sub(r"\*\*|`|^#+ ", "", unlinked, flags=re.MULTILINE)
