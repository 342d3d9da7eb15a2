"""Each provider's real client, against a stand-in that refuses what the provider refuses."""

import logging
from dataclasses import replace

import httpx
import pytest

from baton.errors import SetupError
from bot.admin.setup.checks.llm import check_llm
from bot.app.llm import open_chat_model
from bot.app.logs import set_up_logs
from bot.app.models import Models
from bot.config.baton_toml import Config
from bot.config.settings import Settings
from bot.lab.sandbox import ServerError
from tests.graph.llm.provider import Cut, Use, cites, reading, serving, start

QUESTION = "How long does shipping take?"
LOCAL = "3 to 5 business days"
LOOK = Use("search_help", {"query": "delivery times"})
ANSWER = cites("Under a week.", "/shipping", "Opening hours")
READING = reading(start("question", QUESTION))
CUTS = [
    ("openai:gpt-5.6", "length"),
    ("openai:gpt-5.6", "content_filter"),
    ("openai:gpt-6-astra", "max_output_tokens"),
    ("openai:gpt-6-astra", "content_filter"),
    ("anthropic:claude-sonnet-5-6", "max_tokens"),
    ("anthropic:claude-sonnet-5-6", "refusal"),
    ("anthropic:claude-sonnet-5-6", "model_context_window_exceeded"),
    ("ollama:qwen3:8b", "length"),
]


@pytest.fixture
async def provider(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    async with serving(monkeypatch) as provider:
        yield provider


async def start_with(world, name):
    chat = open_chat_model("LLM_MODEL", name)
    world.models = replace(world.models, chat=chat, light_chat=chat)
    await world.start()


async def doctor(name, light=None, **llm):
    settings = Settings(_env_file=None, llm_model=name, llm_intent_model=light)
    return [f"{found.level} {found.text}" async for found in check_llm(settings, Config(llm=llm))]


async def problems(world):
    async with httpx.AsyncClient() as http:
        return (await http.get(f"{world.url}/healthz")).json()["problems"]


@pytest.mark.parametrize(
    "name",
    [
        "openai:gpt-5.6",
        "openai:gpt-6-astra",
        "openai:deployment",
        "openai:deployment-that-reasons",
        "anthropic:claude-sonnet-5-6",
        "ollama:qwen3:8b",
    ],
)
async def test_a_current_model_reads_and_drafts_under_default_settings(world, provider, name):
    await start_with(world, name)
    provider.answers(QUESTION, LOOK, ANSWER)

    reply = await world.chat().say(QUESTION)

    assert reply.shown.startswith("Under a week.")
    assert provider.jobs == ["read", "draft", "draft"]


@pytest.mark.parametrize(
    ("name", "setting", "effort", "refusals"),
    [
        ("openai:gpt-4.1", None, None, 0),
        ("openai:gpt-5.4-mini", None, "none", 0),
        ("openai:gpt-5.6", None, "none", 0),
        ("openai:gpt-5.6", "high", "high", 0),
        ("openai:gpt-6-luna", None, "none", 0),
        ("openai:gpt-6.1-sol", None, "low", 0),
        ("openai:gpt-5.6-2026-07-09", None, "none", 1),
        ("openai:deployment", "medium", "medium", 1),
        ("openai:deployment-that-reasons", None, None, 2),
        ("openai:llama-on-a-compatible-server", None, None, 0),
        ("anthropic:claude-haiku-4-5", None, None, 0),
        ("anthropic:claude-opus-5-6", None, "low", 0),
        ("anthropic:claude-opus-5-6", "high", "high", 0),
        ("ollama:gpt-oss", "low", "low", 0),
        ("ollama:qwen3:8b", None, False, 0),
    ],
)
async def test_each_model_gets_an_effort_that_it_takes_and_a_cap(
    provider, name, setting, effort, refusals
):
    provider.answers(QUESTION, LOOK, ANSWER)

    found = await doctor(name, effort=setting)

    assert [line.split()[0] for line in found] == ["ok", "ok"], found
    assert len(provider.refused) == refusals
    body = next(body for job, body in provider.requests if job == "draft")
    nested = body.get("reasoning") or body.get("output_config") or {}
    assert body.get("reasoning_effort", nested.get("effort", body.get("think"))) == effort
    for _, body in provider.requests:
        caps = ("max_completion_tokens", "max_output_tokens", "max_tokens", "num_predict")
        assert [cap for key, cap in (body | body.get("options", {})).items() if key in caps] == [
            4096
        ]
        assert "tool_choice" not in body
        assert "input" not in body or body["store"] is False


async def test_an_effort_that_baton_chose_is_dropped_if_the_model_refuses_it(provider):
    provider.answers(QUESTION, LOOK, ANSWER)
    assert [line.split()[0] for line in await doctor("openai:gpt-5.3-codex")] == ["ok", "ok"]
    assert provider.refused


async def test_the_effort_that_is_set_stops_the_start_if_a_model_does_not_take_it(provider):
    names = {"llm_model": "openai:gpt-5.6", "llm_intent_model": "anthropic:claude-haiku-5-5"}
    with pytest.raises(SetupError, match=r"LLM_INTENT_MODEL: .* use one of low, medium"):
        await Models.load(Settings(_env_file=None, **names), Config(llm={"effort": "none"}))


async def test_claude_must_give_every_field_and_may_change_a_choices_capitals(provider):
    provider.reads(start("Question") | {"move": "Start"}, sentiment="Neutral", language="EN")
    [found] = await doctor(None, "anthropic:claude-sonnet-5-6")
    schema = provider.requests[0][1]["output_config"]["format"]["schema"]
    assert found.startswith("ok")
    assert schema["required"] == list(schema["properties"])


@pytest.mark.parametrize(("name", "reason"), CUTS)
async def test_a_form_or_a_text_that_was_cut_off_is_a_failure(provider, name, reason):
    provider.script["read"].append(Cut(READING, reason))
    provider.drafts(Cut(LOOK, reason))
    found = await doctor(name)
    assert [f"was cut off ({reason})" in line for line in found] == [True, True], found


@pytest.mark.parametrize(("name", "reason"), [CUTS[1], CUTS[2], CUTS[4], CUTS[7]])
async def test_what_was_cut_off_reaches_neither_customer_nor_staff(world, provider, name, reason):
    await start_with(world, name)
    provider.answers(QUESTION, LOOK, Cut("It has shipped, but sadly", reason))
    provider.script["summarise"].append(Cut("Ana sadly does not", reason))

    assert LOCAL in (await world.chat().say(QUESTION)).shown
    await world.chat().say("I need a human for my lamp")

    assert provider.script["summarise"] == []
    assert "sadly" not in world.cards()[0].shown


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ([ServerError(400)], "failed (400)"),
        ([LOOK, Cut("It has", "length")], "was cut off (length)"),
        (["It has shipped."], "answered without a source"),
    ],
)
async def test_drafts_that_keep_failing_are_reported_though_readings_work(
    world, model, steps, cause
):
    for _ in range(5):
        model.answers(QUESTION, *steps)
        assert LOCAL in (await world.chat().say(QUESTION)).shown

    [notice] = await world.slack.until(world.cards)
    assert "model that drafts replies is down" in notice.shown
    assert cause in notice.shown
    assert await problems(world) == ["The breaker for model:drafts is open"]

    await world.skip(seconds=6)
    model.answers(QUESTION, ANSWER)
    assert (await world.chat().say(QUESTION)).shown.startswith("Under a week.")
    await world.slack.until(lambda: "is back" in world.cards()[0].shown)
    assert await problems(world) == []


async def test_summaries_that_keep_being_dropped_are_reported(world, model):
    for _ in range(5):
        model.reads(start("talk_to_human"))
        model.script["summarise"].append("She is owed $900.")
        await world.chat().say("I need a human for my lamp")
    assert await problems(world) == ["The breaker for model:summaries is open"]


async def test_doctor_shows_a_refusal_of_the_tools_in_the_providers_words(provider):
    provider.answers(QUESTION, ServerError(400))
    reads, drafts = await doctor("openai:large")
    assert reads.startswith("ok")
    assert drafts.startswith("FAILED")
    assert "the provider's words" in drafts


async def test_doctor_notices_a_model_that_ignores_the_form_and_the_tools(provider):
    provider.script["read"].append("OK")
    provider.drafts("OK", ANSWER)
    reads, drafts, effort = await doctor("openai:gpt-4.1", effort="low")
    assert reads.startswith("FAILED LLM_MODEL: openai:gpt-4.1 did not fill in the form")
    assert drafts.startswith("warning LLM_MODEL: openai:gpt-4.1 answered without calling a tool")
    assert "has no effort setting" in effort


@pytest.mark.parametrize("name", ["openai:gpt-5.6", "anthropic:claude-sonnet-5-6"])
async def test_a_call_to_the_model_is_not_logged_with_its_address(provider, capsys, name):
    set_up_logs(logging.INFO)
    try:
        await doctor(name)
    finally:
        logged = capsys.readouterr().err
        with capsys.disabled():
            set_up_logs(logging.WARNING)

    assert provider.requests
    assert "http://" not in logged
