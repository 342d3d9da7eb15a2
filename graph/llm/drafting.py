"""The business agent's use of an LLM: it calls tools, and drafts one reply."""

import re
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_core.runnables import Runnable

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
MOST_TOOLS_AT_ONCE = 5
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
        script = as_script([*brief.history, Said(role="customer", text=box.part.text)])
        talk: list[BaseMessage] = [SystemMessage(instructions), HumanMessage(script)]
        # A loop of our own: LangChain's agent would be a graph, built anew for each draft's tools.
        chat, calls_left = self.model.chat.bind_tools(box.schemas), self.options.calls
        while True:
            calls_left -= 1
            reply = await self._ask(chat, talk, brief.meter, may_call=calls_left > 0)
            if not reply.tool_calls:
                return reply.text.strip()
            talk += [reply, *[await box.use(call) for call in reply.tool_calls]]
            if box.settled:
                return ""

    async def _ask(
        self,
        chat: Runnable[Any, AIMessage],
        talk: list[BaseMessage],
        meter: Meter,
        *,
        may_call: bool,
    ) -> AIMessage:
        async def ask() -> AIMessage:
            reply = await chat.ainvoke(talk)
            meter.count(self.model.name, talk, reply)
            if reply.tool_calls and (not may_call or len(reply.tool_calls) > MOST_TOOLS_AT_ONCE):
                raise Nonsense("kept calling tools")
            if not reply.tool_calls and not 0 < len(reply.text.strip()) <= LONGEST_REPLY:
                raise Nonsense("gave an empty or endless reply")
            return reply

        try:
            return await self.model.call(ask, meter)
        except Unavailable:
            raise _GaveUp from None


def _as_plain_text(reply: str) -> str:
    """Models write Markdown even when asked not to."""
    unlinked = re.sub(r"\[([^\]]*)\]\((\S+?)\)", r"\1 (\2)", reply)
    return re.sub(r"\*\*|`|^#+ ", "", unlinked, flags=re.MULTILINE)
