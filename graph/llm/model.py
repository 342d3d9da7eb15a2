"""Calls a chat model through its breaker, and counts what it spends."""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import structlog
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_core.messages.utils import count_tokens_approximately
from pydantic import BaseModel, Field

from baton.errors import Unavailable
from baton.model import Options
from graph.conversation.values import Said
from tools.dependency import Dependency

log = structlog.get_logger()
T = TypeVar("T")
Shape = TypeVar("Shape", bound=BaseModel)
MODEL = "model"


class ModelOptions(Options):
    timeout_seconds: float = Field(10, gt=0)  # for one call
    calls: int = Field(4, gt=0)  # for one draft


class Nonsense(Exception):
    """The model answered, but not with what was asked for."""


@dataclass
class Meter:
    """Tokens by model name, and whether the LLM is to be left alone for the rest of the turn."""

    resting: bool = False
    tokens: Counter[str] = field(default_factory=Counter)

    def count_text(self, model: str, text: str) -> None:
        self.tokens[model] += count_tokens_approximately([text])

    def count(self, model: str, sent: Iterable[BaseMessage], reply: BaseMessage) -> None:
        usage = reply.usage_metadata if isinstance(reply, AIMessage) else None
        reported = usage["total_tokens"] if usage else 0
        self.tokens[model] += reported or count_tokens_approximately([*sent, reply])


@dataclass(frozen=True)
class Model:
    name: str
    chat: BaseChatModel
    dependency: Dependency

    async def call(self, ask: Callable[[], Awaitable[T]], meter: Meter) -> T:
        """One try, since the local path is quicker than a second. Raises only Unavailable."""

        async def translated() -> T:
            try:
                return await ask()
            except Nonsense as nonsense:
                raise Unavailable(f"{self.name} {nonsense}") from None
            # Each provider has errors of its own, whose text may quote the conversation.
            except Exception as error:
                raise Unavailable(f"{self.name} failed ({type(error).__name__})") from None

        if meter.resting:
            raise Unavailable("the model is not asked again in this turn")
        try:
            return await self.dependency.once(translated)
        except Unavailable as fault:
            log.warning("falling back to the local model", cause=str(fault))
            meter.resting = True
            raise

    async def fill_in(self, form: type[Shape], prompt: list[BaseMessage], meter: Meter) -> Shape:
        async def ask() -> Shape:
            structured = self.chat.with_structured_output(form, include_raw=True)
            answer: Any = await structured.ainvoke(prompt)
            meter.count(self.name, prompt, answer["raw"])
            if not isinstance(filled := answer["parsed"], form):
                raise Nonsense("did not fill in the form")
            return filled

        return await self.call(ask, meter)

    async def write(self, instructions: str, material: str, meter: Meter) -> str | None:
        """A short text, or None where the model gives none."""
        prompt = [SystemMessage(instructions), HumanMessage(material)]

        async def ask() -> str:
            reply = await self.chat.ainvoke(prompt)
            meter.count(self.name, prompt, reply)
            if not reply.text.strip():
                raise Nonsense("gave an empty answer")
            return reply.text.strip()

        try:
            return await self.call(ask, meter)
        except Unavailable:
            return None


def as_script(lines: Iterable[Said]) -> str:
    return "\n".join(f"{said.role}: {' '.join(said.text.split())}" for said in lines)
