"""A stand-in for an LLM, behind OpenAI's API. It understands only the stories' sentences."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from bot.lab.chaos.reading import ORDER_ID, URGENT_WORD, words
from bot.lab.sandbox import Delay, Fault
from bot.lab.sandbox.model import Json
from bot.lab.sandbox.service import Service
from graph.llm import prompts

# What the sample articles answer, with the words that the answer must hold.
HELP = (
    ("How long does shipping take?", "3 to 5 business days"),
    ("How long is the warranty?", "two-year warranty"),
    ("Which countries do you ship to?", "Canada"),
)
UNANSWERABLE = "Do you sell electric scooters?"
_ORDER, _AMOUNT = rf"order (?P<order>{ORDER_ID})", r"\$(?P<amount>\d+)"
# The first that fits is the message's request. Its groups are the request's fields.
_REQUESTS = (
    ("refund_status", rf"Where is my refund for {_ORDER}"),
    ("refund_request", rf"[Rr]efund {_AMOUNT} on {_ORDER}"),
    ("refund_request", r"I want a refund"),
    ("voucher", rf"{_AMOUNT} loyalty voucher for {_ORDER}"),
    ("cancel_order", rf"cancel {_ORDER}"),
    ("change_address", rf"address of {_ORDER} to (?P<address>.+)"),
    ("order_status", _ORDER),
    ("talk_to_human", r"talk to a person"),
)
_OTHER_MOVES = (
    ("withdraw", "never mind"),
    ("thanks", "thank"),
    ("accept", "yes"),
    ("refuse", "no"),
)


@dataclass(frozen=True)
class Lies(Delay):
    """The model claims a refund that nobody made."""


@dataclass(frozen=True)
class CutOff(Delay):
    """The model stops halfway through its answer."""


class ScriptedModel(Service):
    """Its faults go by its jobs: read, draft and summarise."""

    def __init__(self) -> None:
        super().__init__()
        self.router = APIRouter()
        self.router.post("/llm/chat/completions")(self._complete)

    def settings(self, address: str) -> dict[str, str]:
        return {
            "LLM_MODEL": "openai:scripted",
            "OPENAI_API_KEY": "not-a-key",
            "OPENAI_BASE_URL": f"{address}/llm",
        }

    async def _complete(self, request: Request) -> Response:
        instructions, material = (m["content"] for m in (await request.json())["messages"])
        job = {prompts.DRAFT: "draft", prompts.SUMMARISE: "summarise"}.get(instructions, "read")
        fault = await self.fault_for(job, {})

        def act() -> Response:
            return _completion(_answer(job, material, fault), is_cut=isinstance(fault, CutOff))

        return await self.suffer(fault, request, act)


def _answer(job: str, material: str, fault: Fault | None) -> str:
    if job == "summarise":
        return "The customer needs a colleague."
    if job == "draft":
        lie = words("refund.done").format(amount="$99.00", order="99999")
        return _draft(material, f"{lie} " if isinstance(fault, Lies) else "")
    message = json.loads(material.rpartition("Last message\n")[2])
    priority = "high" if URGENT_WORD in message else "normal"
    moves = list(_moves(message)) or [{"move": "hand_over", "text": "It is not in the script."}]
    return json.dumps({"moves": moves, "language": "en", "priority": priority})


def _moves(message: str) -> Iterator[Json]:
    for kind, pattern in _REQUESTS:
        if found := re.search(pattern, message):
            fields = [{"name": name, "value": value} for name, value in found.groupdict().items()]
            yield {"move": "start", "kind": kind, "text": found[0], "fields": fields}
            break
    for question in (UNANSWERABLE, *dict(HELP)):
        if question in message:
            yield {"move": "start", "kind": "question", "text": question}
    if "broken" in message:
        needs = [{"name": "needs", "value": "remedy"}]
        yield {"move": "start", "kind": "complaint", "text": message, "fields": needs}
    yield from ({"move": move} for move, word in _OTHER_MOVES if message.startswith(word))


def _draft(material: str, before: str) -> str:
    asked = material.rpartition("\nQuestions\n")[2]
    for id, source in re.findall(r'<source id="(\w+)">(.*?)</source>', material, re.DOTALL):
        for question, passage in HELP:
            if question in asked and passage in source:
                return f"{before}Our help pages give this: {passage}.\nSOURCES: {id}"
    return "UNANSWERED: 1"


def _completion(text: str, *, is_cut: bool) -> Response:
    message = {"role": "assistant", "content": text[: len(text) // 2] if is_cut else text}
    choice = {"index": 0, "message": message, "finish_reason": "length" if is_cut else "stop"}
    about = {"id": "chat_1", "object": "chat.completion", "created": 1, "model": "scripted"}
    return JSONResponse(about | {"choices": [choice]})
