"""A scripted model, behind local copies of OpenAI's and Anthropic's HTTP APIs."""

import asyncio
import json
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse

from bot.llm import open_chat_model
from bot.sandbox import Delay, ServerError
from bot.web import http_app
from graph.llm import prompts
from tests.sandbox.serving import serve

JOBS = {
    job: getattr(prompts, job.upper())[:40] for job in ("read", "fill", "rephrase", "summarise")
}


@dataclass
class Use:
    """A call of a tool."""

    name: str
    arguments: dict = field(default_factory=dict)


class Provider:
    """`script[job]` lists its next answers: text, a reading, a Use, or a fault."""

    def __init__(self):
        self.script = {job: [] for job in (*JOBS, "draft")}
        self.requests = []
        self.router = APIRouter()
        self.router.add_api_route("/v1/chat/completions", self._openai, methods=["POST"])
        self.router.add_api_route("/v1/messages", self._anthropic, methods=["POST"])

    def reads(self, intent, **more):
        self.script["read"].append({"intent": intent, "confidence": 0.9, **more})

    def drafts(self, *steps):
        self.script["draft"] += steps

    def sent(self, job=None):
        return json.dumps(
            [body for j, body in self.requests if job in (None, j)], ensure_ascii=False
        )

    async def _next(self, body, instructions):
        job = next(
            (job for job, prompt in JOBS.items() if instructions.startswith(prompt)), "draft"
        )
        self.requests.append((job, body))
        answer = self.script[job].pop(0) if self.script[job] else ServerError(500)
        if isinstance(answer, Delay):
            await asyncio.sleep(answer.before)
            return ServerError(500)
        return answer

    async def _openai(self, request: Request):
        body = await request.json()
        answer = await self._next(body, body["messages"][0]["content"])
        if isinstance(answer, ServerError):
            return JSONResponse({"error": {"message": "no"}}, answer.status)
        message = {
            "role": "assistant",
            "content": json.dumps(answer) if isinstance(answer, dict) else answer,
        }
        if isinstance(answer, Use):
            function = {"name": answer.name, "arguments": json.dumps(answer.arguments)}
            call = {"id": f"call_{len(self.requests)}", "type": "function", "function": function}
            message |= {"content": None, "tool_calls": [call]}
        return {
            "id": f"chat_{len(self.requests)}",
            "object": "chat.completion",
            "created": 1,
            "model": body["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 90, "completion_tokens": 10, "total_tokens": 100},
        }

    async def _anthropic(self, request: Request):
        body = await request.json()
        answer = await self._next(body, body["system"])
        if isinstance(answer, ServerError):
            return JSONResponse({"type": "error", "error": {"type": "api_error"}}, answer.status)
        answer = Use(body["tools"][0]["name"], answer) if isinstance(answer, dict) else answer
        block = {"type": "text", "text": answer}
        if isinstance(answer, Use):
            use = {
                "id": f"use_{len(self.requests)}",
                "name": answer.name,
                "input": answer.arguments,
            }
            block = {"type": "tool_use", **use}
        return {
            "id": f"msg_{len(self.requests)}",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": [block],
            "stop_reason": "tool_use" if isinstance(answer, Use) else "end_turn",
            "usage": {"input_tokens": 90, "output_tokens": 10},
        }


@asynccontextmanager
async def scripted_model(world, monkeypatch, vendor="openai"):
    """Start Baton again, with a real provider's client that talks to a scripted model."""
    provider = Provider()
    async with serve(http_app(provider.router)) as url:
        monkeypatch.setenv(f"{vendor.upper()}_API_KEY", "not-a-key")
        monkeypatch.setenv("OPENAI_BASE_URL", f"{url}/v1")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", url)
        chat, light = (open_chat_model("", f"{vendor}:{size}") for size in ("large", "small"))
        world.models = replace(world.models, chat=chat, light_chat=light)
        await world.start()
        yield provider
