"""/metrics, the example alerts, and the log."""

import json
import logging
import re
from pathlib import Path

import yaml
from redis.exceptions import ConnectionError

from baton import keys
from bot.app.logs import set_up_logs
from bot.lab.sandbox import ServerError
from bot.runtime import metrics
from handover.conversation.turns import TurnRunner
from tests.bot.admin.operations.conftest import broken, refund_in_doubt
from tests.support.office import SAM
from tests.support.waiting import eventually

ROOT = Path(__file__).parents[4]


async def test_metrics_count_each_commit_once_and_show_what_waits(world, operator, monkeypatch):
    counting, lost = metrics.counting, []

    def first_commit_is_lost(changes, *times):
        if not lost:
            lost.append(changes)
            raise ConnectionError
        return counting(changes, *times)

    monkeypatch.setattr(metrics, "counting", first_commit_is_lost)
    angry = world.chat()
    await angry.post("I want to talk to a person")
    await world.hurry(lambda: angry.replies)
    await world.chat().request("refund $80 on order 1001")
    await world.stop_worker()
    await world.chat().post("where is order 1002?")
    world.clock.skip(world.baton.config.desk.patience / 6)

    figures = await operator.metrics()
    tickets = [await world.ticket(id) for id in ("T-1001", "T-1002")]
    assert sum(v for name, v in figures.items() if name.startswith("handovers_total")) == 1
    assert figures["turn_seconds_count"] == figures["turn_seconds_bucket +Inf"] == 2
    assert 0 < figures["node_seconds_sum action policy"] < figures["turn_seconds_sum"]
    assert figures["node_seconds_count action confirm"] == 1
    spent = sum(v for name, v in figures.items() if name.startswith("tokens_total"))
    assert spent == sum(sum(ticket.tokens.values()) for ticket in tickets) > 0
    assert (figures["queue_depth inbox"], figures["waiting_approvals"]) == (1, 1)
    assert 300 <= figures["queue_age_seconds inbox"] <= figures["waiting_approval_age_seconds"]
    health = await operator.health()
    assert (health["status"], figures["workers"]) == ("ok", 0)
    assert health["problems"][0] == "No worker is running"
    assert "Backlog: 1 conversation with events to handle" in health["problems"][1]

    await world.redis.zadd(keys.INBOXES, {"forgotten while it waited": 0})
    await world.start_worker()
    await world.click(SAM, world.card("approve"), "approve")
    figures = await operator.metrics()
    assert (figures["queue_depth inbox"], figures["waiting_approvals"]) == (0, 0)
    assert (figures["workers"], (await operator.health())["problems"]) == (1, [])

    served = {f"baton_{name.split()[0]}" for name in figures}
    rules = yaml.safe_load((ROOT / "deploy/alerts.yml").read_text())["groups"][0]["rules"]
    named = {name for rule in rules for name in re.findall(r"baton_\w+", rule["expr"])}
    assert named
    assert named <= served
    manual = (ROOT / "docs/guides/operations.md").read_text()
    own = {re.sub("_(bucket|count|sum)$", "", name) for name in served}
    own = {name for name in own if not name.startswith(("baton_python", "baton_process"))}
    assert own == set(re.findall(r"`(baton_\w+)", manual))
    headings = re.findall(r"^## (.*)", (ROOT / "docs/guides/runbook.md").read_text(), re.MULTILINE)
    anchors = {
        f"docs/guides/runbook.md#{heading.lower().replace(' ', '-')}" for heading in headings
    }
    assert {rule["annotations"].get("runbook") for rule in rules} - {None} == anchors


async def test_an_outage_of_the_shop_or_of_slack_is_named_without_failing_the_check(
    world, operator
):
    world.break_shop()
    for _ in range(2):
        await world.chat().say("where is order 1002?")
    world.slack.fail_next("chat.postMessage", ServerError(), times=1000)
    await world.chat().post("hello")
    await eventually(lambda: world.redis.zcard(keys.OUTBOXES))

    figures, health = await operator.metrics(), await operator.health()

    assert (figures["breaker_open shop"], figures["breaker_open model"]) == (1, 0)
    assert figures["queue_depth outbox"] >= 1
    assert (health["status"], health["problems"]) == ("ok", ["The breaker for shop is open"])


async def test_every_line_of_the_log_has_its_ticket_and_nobodys_words(world, monkeypatch, capsys):
    set_up_logs(logging.INFO)
    try:
        with monkeypatch.context() as patch:
            patch.setattr(TurnRunner, "act_on", broken)
            await world.chat().say("where is my lamp?")
        await refund_in_doubt(world, 20)
        world.mend_shop()
        await world.skip(seconds=6)
        world.slack.fail_next("chat.postMessage", ServerError())
        chat = world.chat()
        await chat.post("hello")
        await world.hurry(lambda: chat.replies)
    finally:
        logged = capsys.readouterr().err
        with capsys.disabled():
            set_up_logs(logging.WARNING)

    lines = [json.loads(line) for line in logged.splitlines()]
    assert list(dict.fromkeys((line["event"], line["ticket"]) for line in lines)) == [
        ("an event failed", "T-1001"),
        ("event set aside", "T-1001"),
        ("handed over", "T-1001"),
        ("outcome unknown", "T-1002"),
        ("write made", "T-1002"),
        ("a message may not have been sent", "T-1003"),
    ]
    assert "my lamp" not in logged
    assert "example.com" not in logged
