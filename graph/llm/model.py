"""Gives a chat model its jobs, each through a breaker of its own."""

from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import structlog
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from baton.errors import Outage
from graph.dialogue.values import Utterance
from graph.llm.client import ChatModel, ModelFailed, Shape, TokenMeter
from tools.calls.breaker import Breaker

log = structlog.get_logger()

# Each job has a breaker, or one job's successes would hide that another always fails.
MODEL = "model"  # reading a message, which is a turn's first job
DRAFTS = "model:drafts"
SUMMARIES = "model:summaries"
JOBS = (MODEL, DRAFTS, SUMMARIES)


@dataclass(frozen=True)
class Model:
    chat: ChatModel
    seconds: float
    breaker: Callable[[str], Breaker] | None = None  # `baton doctor` has none

    @property
    def name(self) -> str:
        return self.chat.name

    @asynccontextmanager
    async def guarded(self, job: str, meter: TokenMeter) -> AsyncIterator[None]:
        """Run a job through its breaker, which counts it once however many calls it takes.

        It gets one try, since the local path is quicker than a second.
        """
        if meter.llm_disabled:
            raise ModelFailed("the model is not asked again in this turn")
        breaker = self.breaker(job) if self.breaker else None
        try:
            admission = await breaker.admit() if breaker else "clean"
        except Outage as outage:
            raise _fall_back(job, meter, ModelFailed(str(outage))) from None
        try:
            yield
        except ModelFailed as failure:
            if breaker:
                await breaker.record(probe=admission == "probe", failure=str(failure))
            raise _fall_back(job, meter, failure) from None
        if breaker and admission != "clean":
            await breaker.record(probe=admission == "probe", failure=None)

    async def answer(
        self,
        messages: Sequence[BaseMessage],
        meter: TokenMeter,
        tools: Sequence[dict[str, Any]] = (),
    ) -> AIMessage:
        """One call of a job."""
        return await self.chat.answer(messages, meter, self.seconds, tools)

    async def fill_in(
        self, form: type[Shape], prompt: Sequence[BaseMessage], meter: TokenMeter
    ) -> Shape:
        """One call of a job."""
        return await self.chat.fill_in(form, prompt, meter, self.seconds)

    async def write(
        self,
        instructions: str,
        material: str,
        meter: TokenMeter,
        job: str,
        objection: Callable[[str], str | None],
    ) -> str | None:
        """A short text, or None where the model gives none that can be used."""
        try:
            async with self.guarded(job, meter):
                prompt = [SystemMessage(instructions), HumanMessage(material)]
                text = (await self.answer(prompt, meter)).text.strip()
                if fault := objection(text):
                    raise ModelFailed(f"{self.name} {fault}")
                return text
        except ModelFailed:
            return None


def _fall_back(job: str, meter: TokenMeter, failure: ModelFailed) -> ModelFailed:
    log.warning("falling back to the local model", job=job, cause=str(failure))
    meter.llm_disabled, meter.failure = True, failure
    return failure


def as_transcript(lines: Iterable[Utterance]) -> str:
    return "\n".join(f"{said.role}: {' '.join(said.text.split())}" for said in lines)
