"""The command line lists, exports and retires saved answers, and says what they have done."""

import json

import pytest
from markdown_it import MarkdownIt

from baton import keys
from baton.wording import Wording
from bot.app import models as loading
from handover.reports.post import weekly_post
from handover.reports.report import Report
from tests.handover.saved.acts import ANSWER, QUESTION, REWORDED, SHIPPING, saved
from tests.support.office import ANA, BEN, SAM
from tools.knowledge import Knowledge


@pytest.fixture
def ask(baton, models, monkeypatch):
    monkeypatch.setenv("BATON_ORDERS", "demo")
    monkeypatch.setattr(loading, "load_interpreter", lambda *_, **__: models.interpreter)

    async def run(*words):
        return json.loads((await baton("ask", *words, "--json")).stdout)

    return run


async def test_the_report_ranks_gaps_unhelpful_answers_and_spared_tickets(world, baton):
    await saved(world)
    await world.chat().say("Are you hiring?")
    for question, mark in [
        (REWORDED, None),
        (QUESTION, "not_helpful"),
        *[(SHIPPING, "not_helpful")] * 2,
    ]:
        answer = await world.chat(BEN).say(question)
        if mark:
            await world.click(BEN, answer, mark)

    report = Report.model_validate_json((await baton("report", "--json")).stdout)

    assert [topic.examples for topic in report.unanswered.topics] == [["Are you hiring?"]]
    assert [(a.article, a.not_helpful, a.given) for a in report.answers.unhelpful] == [
        ("shipping", 2, 2),
        ("saved:A-1001", 1, 2),
    ]
    assert report.saved_answers.model_dump() == {
        "saved": 1,
        "tickets_spared": 1,
        "answers": [{"id": "A-1001", "question": QUESTION, "tickets": 2, "spared": 1}],
    }
    for form in ([], ["--html"]):
        printed = (await baton("report", *form)).stdout
        assert "1 ticket got a saved answer" in printed and "marked 0 as helpful and 3" in printed
        assert "leaves out 1 that saved answers now cover" in printed
    assert '"saved_answers","","tickets_spared",1' in (await baton("report", "--csv")).stdout
    weekly = weekly_post(report, Wording()).fields
    assert weekly["Tickets spared by saved answers"] == f"1 in all\nA-1001: {QUESTION} (1)"
    assert weekly["Most often marked as not helpful"].splitlines()[1] == f"A-1001: {QUESTION} (1)"


async def test_an_export_reads_as_it_was_typed_and_a_retired_answer_is_given_no_more(
    world, baton, embedder, tmp_path
):
    typed = "Type <b>&amp;</b> [x](y) as `a_b`:\n```\n# <name>\n```\n# See https://l.example/a_b"
    await saved(world)
    opened = await world.command(SAM, "answers A-1001")
    await world.submit(SAM, opened, "edit_answer", typed, question=f"{QUESTION}\n--> <i>?")

    assert f"A-1001  {QUESTION}" in (await baton("answers", "list")).stdout
    assert json.loads((await baton("answers", "list", "--json")).stdout)[0]["text"] == typed
    await baton("answers", "export", "saved.md")
    exported = (tmp_path / "saved.md").read_text()
    drawn = MarkdownIt("commonmark").render(exported)
    assert ("<b>" in drawn, "<i>" in drawn, drawn.count("<h1>")) == (False, False, 1)
    passage = await Knowledge.load(tmp_path / "saved.md", embedder).answer(QUESTION)
    assert passage.text.split() == typed.split()

    unknown = await baton("answers", "retire", "A-1001", "A-7", fails=True)
    assert "no saved answer A-7, so none was retired" in unknown.output
    await baton("answers", "retire", "a-1001")
    assert "couldn't find an answer" in (await world.chat(BEN).say(QUESTION)).shown
    assert "No answer is saved" in (await baton("answers", "export", fails=True)).output


async def test_forget_names_their_saved_answers_even_after_the_ticket_is_gone(world, baton):
    await saved(world)
    await world.stop_worker()
    await world.redis.delete(keys.ticket("T-1001"), keys.timeline("T-1001"), keys.TICKETS)

    printed = (await baton("forget", ANA, "--yes")).stdout

    assert f"A-1001  {QUESTION}" in printed and "baton answers retire A-1001" in printed
    assert [answer.id for answer in await world.baton.saved.all()] == ["A-1001"]
    assert not await world.redis.exists(keys.SAVED_ORIGINS)


async def test_forget_takes_their_answers_out_of_another_customers_ticket(world, chat, baton):
    await chat.say("Where is order 1002?")
    await world.click(BEN, await chat.say(SHIPPING, BEN), "helpful")

    await baton("forget", BEN, "--yes")

    assert "Okafor" not in await world.stored()
    assert (await world.ticket()).answers == {}


async def test_ask_shows_the_reply_the_runners_up_and_the_reason(world, baton, ask):
    await saved(world)

    found = await ask(REWORDED)
    assert (found["sent"], found["saved_answers"]) == (["saved:A-1001"], 1)
    assert found["reply"].startswith(ANSWER) and found["why"].startswith("Sent: its chance")
    assert found["candidates"][0]["chance"] > found["needed"] > found["candidates"][1]["chance"]

    unknown = await ask("Are you hiring?")
    assert (unknown["sent"], unknown["handover"]) == ([], "unanswered")
    assert "Not sent: the best chance of answering is" in unknown["why"]
    assert "read as “Cancel an order”" in (await ask("please cancel order 1003"))["why"]
    assert (await ask("my lamp caught fire!"))["handover"] == "urgent"
    assert "Give a question" in (await baton("ask", " ", fails=True)).output


async def test_ask_reads_other_articles_and_says_when_redis_is_away(
    baton, ask, tmp_path, monkeypatch
):
    (tmp_path / "vpn.md").write_text("# How do I connect to the VPN?\n\nOpen Tunnel and sign in.")
    monkeypatch.setenv("REDIS_URL", f"unix://{tmp_path}/none.sock")

    printed = (await baton("ask", "how do I connect to the vpn", "--knowledge", "vpn.md")).stdout

    assert "  Open Tunnel and sign in.\n" in printed and "(sent)" in printed
    assert "Saved answers are left out, since Redis cannot be reached." in printed


async def test_ask_on_a_desk_that_has_never_run_warns_of_nothing(ask, tmp_path, monkeypatch):
    monkeypatch.delenv("REDIS_URL")
    monkeypatch.setenv("BATON_DATA_DIR", str(tmp_path / "new"))

    found = await ask(SHIPPING)

    assert (found["notes"], found["saved_answers"]) == ([], None)
    assert not (tmp_path / "new").exists()
