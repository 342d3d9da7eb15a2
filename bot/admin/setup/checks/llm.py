"""Tries each LLM with the form and the tools that a customer's message would bring."""

import asyncio
from functools import partial

from baton.errors import SetupError
from baton.threads import in_daemon_thread
from baton.wording import clip
from bot.admin.offline_kinds import offline_kinds
from bot.app.llm import open_chat_model
from bot.config.baton_toml import Config
from bot.config.findings import Finding, Findings, failure, ok, warning
from bot.config.settings import Settings
from graph.llm import drafting
from graph.llm.client import CutOff, ModelFailed, TokenMeter, status_of
from graph.llm.drafting import Task
from graph.llm.model import Model
from graph.llm.reading import LlmReader
from graph.llm.replies import Reply
from graph.llm.sources import Source, Sources
from graph.requests.registry import Registry

QUESTION = "When are you open?"
MESSAGE = f'Last message\n"{QUESTION}"'
ANSWER = "We are open from Monday to Friday."
FIXES = {
    401: "Check the provider's key, such as OPENAI_API_KEY or ANTHROPIC_API_KEY.",
    403: "Check that the provider's key may use this model.",
    404: "Check the model's name.",
    429: "Check the account's credit and its limits.",
}


async def check_llm(settings: Settings, config: Config) -> Findings:
    reader = "LLM_INTENT_MODEL" if settings.llm_intent_model else "LLM_MODEL"
    names = {"LLM_MODEL": settings.llm_model, "LLM_INTENT_MODEL": settings.llm_intent_model}
    kinds = offline_kinds(config, has_shop=config.has_shop(settings))
    trials = (
        _try(setting, name, config, kinds if setting == reader else None)
        for setting, name in names.items()
        if name
    )
    for findings in await asyncio.gather(*trials):
        for finding in findings:
            yield finding


async def _try(setting: str, name: str, config: Config, kinds: Registry | None) -> list[Finding]:
    """Only the model that reads messages is given `kinds`."""
    try:
        chat = await in_daemon_thread(partial(open_chat_model, setting, name, config.llm.effort))
    except SetupError as fault:
        return [failure(str(fault))]
    assert chat is not None
    model = Model(chat, config.llm.timeout_seconds)
    trials = [_read(setting, model, kinds)] if kinds else []
    trials += [_draft(setting, model)] if setting == "LLM_MODEL" else []
    findings = list(await asyncio.gather(*trials))
    if config.llm.effort and not chat.effort:
        findings.append(warning(f"{setting}: {name} has no effort setting, so none is sent."))
    return findings


async def _read(setting: str, model: Model, kinds: Registry) -> Finding:
    try:
        await LlmReader(model, kinds).fill_in(MESSAGE, TokenMeter())
    except ModelFailed as fault:
        return _failed(setting, fault, "reads no message")
    return ok(f"{setting}: {model.name} reads a message into Baton's form{_effort(model)}.")


async def _draft(setting: str, model: Model) -> Finding:
    """The first call has no source, so that it needs a tool. The last has the answer."""
    task, sources = Task(MESSAGE, [QUESTION]), Sources()
    try:
        first = await drafting.call(model, task, sources, 2, TokenMeter())
        sources.add(Source("hours", "Opening hours", ANSWER, ANSWER))
        last = await drafting.call(model, task, sources, 1, TokenMeter())
    except ModelFailed as fault:
        return _failed(setting, fault, "drafts no reply")
    if objection := drafting.objection(Reply.parse(last.text), task, sources):
        return warning(
            f"{setting}: {model.name} {objection}, and such a draft is never sent. "
            "Use a more capable model."
        )
    if not first.tool_calls:
        return warning(
            f"{setting}: {model.name} answered without calling a tool, so it may never search "
            "again. Use a model and a server that can call tools."
        )
    return ok(f"{setting}: {model.name} calls Baton's tools and answers{_effort(model)}.")


def _effort(model: Model) -> str:
    return f', with the effort "{model.chat.effort}"' if model.chat.effort else ""


def _failed(setting: str, fault: ModelFailed, so: str) -> Finding:
    status = status_of(fault.error)
    if isinstance(fault.error, TimeoutError):
        fix = "Use a quicker model, or under [llm] lower effort or raise timeout_seconds."
    elif isinstance(fault, CutOff):
        fix = "Lower effort under [llm], or check the provider's content filter."
    elif fault.error is None:
        fix = "Use a model that can call tools and follow a JSON schema."
    elif status in (400, 422):
        # No customer's words were sent, so the provider's can be shown.
        fix = f"Check the model, and effort under [llm]. It said: {clip(str(fault.error), 400)}"
    else:
        fix = FIXES.get(status or 0, "Check the network, and the provider's address and status.")
    return failure(f"{setting}: {fault}, so it {so}. {fix}")
