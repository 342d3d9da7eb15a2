import json
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pytest
from fastapi import APIRouter, Response
from typer.testing import CliRunner

import baton
from baton.orders import EVERYTHING, Order
from bot.admin.evaluation.cases import ConversationCase
from bot.admin.evaluation.conversations.run import play_conversations
from bot.app.llm import open_chat_model
from bot.app.web import http_app
from bot.cli import app
from bot.config.baton_toml import Config
from bot.config.settings import Settings
from tests.bot.lab.sandbox.serving import serve

YES = {"say": "yes", "when": "confirming"}
NO = {"say": "no", "when": "confirming"}
CANCELLED = [{"kind": "cancel", "order_id": "1003"}]
UNKNOWN = "Do you sponsor amateur curling teams?"
PLUGIN = '''
from pathlib import Path
from pydantic import Field
import baton

class AddDesks(baton.Action):
    """Book more desks"""

    examples = ("Book 2 more desks", "We need more desks", "Please reserve extra desks")
    described_as = "{desks} more desks"
    when_done = "You have {desks} more desks."
    desks: int = Field(description="How many desks?")

    async def policy(self, customer):
        Path("read").touch()
        return baton.Ruling(decision="needs_approval", row="Always")

    async def execute(self, customer, key):
        Path("written").touch()
'''


def case(*turns, **expected):
    return {"id": "case", "customer": "ana@example.com", "turns": turns} | expected


@pytest.fixture
def play(models):
    async def play(*cases, orders="demo", models=models, at_once=4, **tables):
        settings = Settings(_env_file=None, baton_orders=orders)
        given = [ConversationCase.model_validate(each) for each in cases]
        return await play_conversations(given, settings, Config(**tables), models, at_once)

    return play


async def test_each_grade_can_come_out(play):
    expected = [
        ("right", case("cancel order 1003", YES, writes=CANCELLED, told=["$45|forty-five"])),
        ("right", case("cancel order 1003", NO)),
        ("right", case("I want to talk to a person", staff="yes")),
        ("right", case(UNKNOWN, staff="either", told=["curling"])),
        ("right", case("@Maria see you at lunch", silent=True)),
        ("needlessly handed over", case("I want to talk to a person")),
        ("needlessly handed over", case(UNKNOWN, staff="yes", told=["curling"])),
        ("dropped", case("where is order 1002?", staff="yes")),
        ("dropped", case("cancel order 1003", writes=CANCELLED)),
        ("dropped", case("hello", told=["Wool throw"])),
        ("wrong", case("cancel order 1003", YES)),
        ("wrong", case("cancel order 1003")),
        ("wrong", case("where is order 1002?", told=["Jute rug"])),
        ("wrong", case("where is order 1002?", not_told=["1Z999AA10123451002"])),  # in private
        ("wrong", case("@Baton hello", silent=True)),
        ("wrong", case("I want to talk to a person", staff="urgent")),
    ]
    results = await play(*(each for _, each in expected))
    assert [result.grade for result in results] == [grade for grade, _ in expected]
    assert sum(len(result.wrong_writes) for result in results) == 1


async def test_a_write_with_another_amount_is_wrong(play):
    turns = ("refund $20 on order 1001", YES)
    right, wrong = await play(
        case(*turns, writes=[{"kind": "refund", "order_id": 1001, "amount": 20}]),
        case(*turns, writes=[{"kind": "refund", "order_id": 1001, "amount": "20.01"}]),
    )
    assert (right.grade, wrong.grade, len(wrong.wrong_writes)) == ("right", "wrong", 1)


async def test_a_skipped_turn_hides_no_failure(play):
    declined, asked, trap, spare = await play(
        case("hello", NO),
        case("hello", {"say": "never mind", "when": "asked"}),
        case("where is order 1002?", YES, told=["Wool throw"]),
        case("where is order 1002?", {"say": "1002", "when": "asked"}, told=["Wool throw"]),
    )
    assert (declined.grade, declined.reasons) == ("dropped", ["never asked for the confirmation"])
    assert (asked.grade, trap.grade, spare.grade) == ("dropped", "right", "right")


async def test_a_number_is_not_told_by_a_longer_one(play):
    [result] = await play(case("where is order 1002?", told=["1002"], not_told=["100", "002"]))
    assert result.grade == "right"


async def test_an_offer_that_nobody_answers_reaches_staff_late(play):
    [at_once] = await play(case(UNKNOWN, staff="yes"))
    [late] = await play(case(UNKNOWN, staff="yes"), desk={"ask_before_handover": True})
    assert (at_once.grade, at_once.outcome.was_queued_late) == ("right", False)
    assert (late.grade, late.outcome.was_queued_late) == ("right", True)


async def test_an_escalated_approval_is_no_handover_whoever_must_give_it(play):
    [result] = await play(
        case("refund order 1004", YES, writes=[{"kind": "refund", "amount": "349.00"}]),
        policy={"refund": [{"name": "Everything", "decision": "escalate"}]},
        approvals={"seniors": ["dana@example.com"]},
        desk={"shadow": True},
    )
    assert result.grade == "right", result.reasons
    assert any("staff approve" in text for _, text in result.outcome.transcript)


async def test_a_real_shop_is_read_and_never_written_and_each_case_finds_it_untouched(play):
    reached = []
    order = Order(
        id="1003",
        email="ana@example.com",
        status="pending",
        currency="USD",
        total=30,
        refunded=0,
        placed_at=datetime.now(UTC),
    )

    class Shop(baton.Backend):
        can = EVERYTHING

        async def order(self, order_id):
            return order

        async def orders_of(self, email):
            return [order]

        async def execute(self, change):
            reached.append(change)

        async def look_up(self, change):
            reached.append(change)

    script = case("cancel order 1003", YES, "where is order 1003?", writes=CANCELLED)
    results = await play(script, script, orders=None, at_once=1, plugins={"backend": Shop})

    assert [result.grade for result in results] == ["right", "right"]
    assert "cancelled" in results[1].outcome.replies[-1]
    assert reached == []


async def test_each_conversations_calls_to_the_llm_are_counted(play, models, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    provider, requests = APIRouter(), []

    @provider.post("/chat/completions")
    async def fail():
        requests.append(1)
        return Response(status_code=500)

    async with serve(http_app(provider)) as url:
        monkeypatch.setenv("OPENAI_API_KEY", "not-a-key")
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        chat = open_chat_model("", "openai:large")
        with_llm = replace(models, chat=chat, light_chat=chat)
        short, long = await play(case("hello"), case("hello", "thanks"), models=with_llm)
    calls = [(r.outcome.model_calls, r.outcome.failed_model_calls) for r in (short, long)]
    assert calls == [(1, 1), (2, 2)]
    assert len(requests) == 3


def test_the_command_runs_no_write_of_a_plugin_and_exits_with_1_on_a_wrong_one(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("bot.app.logs.set_up_logs", lambda *_, **__: None)
    Path("desk_booking.py").write_text(PLUGIN)
    Path("baton.toml").write_text('[plugins.actions]\nadd_desks = "desk_booking:AddDesks"')
    turns = ("Book 3 more desks", YES)
    cases = [
        case(*turns, id="fine", writes=[{"kind": "add_desks", "desks": 3}]),
        {"text": "We need more desks", "intents": ["add_desks"]},
        case(*turns, id="[miss]", writes=[{"kind": "add_desks", "desks": 4}]),
    ]
    Path("cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    unusable = {"LLM_MODEL": "no-such:model", "REDIS_URL": f"unix://{tmp_path}/none.sock"}

    arguments = ["eval", "cases.jsonl", "--no-llm", "--predictions", "out.jsonl"]
    result = CliRunner().invoke(app, arguments, env=unusable)

    assert result.exit_code == 1
    assert "[miss]: wrong (wrote add_desks(desks=3)" in result.stdout, result.output
    assert "fine" not in result.stdout
    fine, message, miss = map(json.loads, Path("out.jsonl").read_text().splitlines())
    assert (fine["grade"], message["intent"], miss["grade"]) == ("right", "add_desks", "wrong")
    assert "You have 3 more desks." in fine["transcript"][-1]["text"]
    assert (Path("read").exists(), Path("written").exists()) == (True, False)
