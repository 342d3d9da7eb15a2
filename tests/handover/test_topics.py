"""A team's topics, from baton.toml to the card, the report and erasure."""

import json
import re
from dataclasses import replace

import pytest

from baton.errors import SetupError
from bot.app.models import load_interpreter
from bot.config.baton_toml import Config
from tests.bot.admin.reports.acts import skip
from tests.bot.admin.reports.conftest import baton  # noqa: F401
from tests.support.office import ANA, BEN, BILLING, LENA, SAM, SUPPORT
from tools.knowledge import Knowledge

PAY = {
    "examples": ["My salary is wrong", "I have not been paid", "My payslip has a mistake"],
    "title": "Pay errors",
    "priority": "high",
    "channel": BILLING,
    "questions": ["Which month is it about?", "Has it happened before?"],
}
HAZARD = {
    "examples": ["A shelf is about to fall", "The stairs are slippery"],
    "priority": "urgent",
    "questions": ["Which floor?"],
}
TEAM = {"topics": {"pay": PAY, "hazard": HAZARD}}


@pytest.fixture(scope="module")
def models(models, embedder):
    taught = load_interpreter(embedder, own=Config(**TEAM).own_examples)
    return replace(models, interpreter=taught)


@pytest.fixture
def first_start():
    return {"config": TEAM}


async def raise_pay_error(chat, **options):
    assert "Which month" in (await chat.say("My salary is wrong", **options)).shown
    answer = await chat.post("the one ending <!here> {31st}", **options)
    await chat.world.settle()
    assert "happened before" in chat.last.shown
    return answer


async def test_a_topic_is_asked_about_and_reaches_its_own_staff_with_the_answers(world, chat):
    await raise_pay_error(chat)
    assert world.cards(BILLING) == []
    assert "passed this to a colleague" in (await chat.say("no")).shown

    [card] = world.cards(BILLING)
    assert world.cards() == []
    assert all(fact in card.shown for fact in ("Pay errors", "High", "<!here> {31st}"))
    assert re.search(r"Has it happened before\?\s+no", card.shown)
    assert re.search(r"In their words\s+My salary is wrong", card.shown)
    await world.staff_say(card, "@Baton reply I'm on it", user=LENA)
    assert "I'm on it" in chat.last.shown


async def test_an_unanswered_question_still_ends_in_the_topics_queue(world, chat):
    await raise_pay_error(chat)
    await world.skip(minutes=11)
    assert "I haven't heard back" in chat.last.shown
    assert "{31st}" in world.cards(BILLING)[0].shown
    await chat.say("yes, twice")
    assert "yes, twice" in world.cards(BILLING)[0].shown
    assert re.search(r"In their words\s+My salary is wrong", world.cards(BILLING)[0].shown)


async def test_another_request_is_served_and_is_not_taken_for_the_answer(world, chat):
    await chat.say("I have not been paid")
    reply = (await chat.say("where is order 1002?")).shown
    assert "has shipped" in reply
    assert "Which month" in reply
    await world.skip(minutes=11)
    assert "Pay errors" in world.cards(BILLING)[0].shown


async def test_an_urgent_topic_does_not_wait_for_its_answers(world, chat):
    assert "Which floor?" in (await chat.say("The stairs are slippery")).shown
    assert "Urgent" in world.card("reply").shown
    await chat.say("the mezzanine")
    assert re.search(r"Which floor\?\s+the mezzanine", world.card("reply").shown)
    assert re.search(r"In their words\s+The stairs are slippery", world.card("reply").shown)


async def test_staff_can_correct_a_ticket_to_a_topic_and_it_stays_in_the_queue(world, chat):
    await chat.say("I want to talk to a person")
    await world.submit(SAM, world.card("correct"), "correct", intent="pay")
    assert "Which month" in chat.last.shown
    assert "take_over" in world.cards(BILLING)[0].buttons


async def test_a_route_can_name_any_kind_and_an_approval_goes_by_its_own(world):
    routes = [{"intent": ["hazard", "refund_request"], "channel": BILLING}]
    await world.start(TEAM | {"routes": routes})
    await world.chat().say("A shelf is about to fall")
    await world.chat().request("where is order 1002? Also refund $60 on order 1001")
    await world.chat(BEN).say("I want to talk to a person")
    assert ["approve" in card.buttons for card in world.cards(BILLING)] == [False, True]
    assert len(world.cards()) == 1


@pytest.mark.parametrize(
    ("toml", "advice"),
    [
        (
            "[topics.pay]\nexamples = ['a']\nconfidential = true",
            "confidential topic needs a channel",
        ),
        ("[topics.complaint]\nexamples = ['a']", "topics.complaint: Baton uses this name"),
        ("[topics.pay]\npriority = 'high'", "topics.pay.examples: Field required"),
        ("[topics.pay]\nexamples = [' ']", "topics.pay.examples.0: .* at least 1 character"),
        ("[topics.pay]\nexamples = ['a']\npriority = 'urgnt'", "Did you mean urgent"),
        ("[topics.pay]\nexamples = ['a']\nquestion = ['b']", "Did you mean questions"),
        ("[topics.pay]\nexamples = ['a']\nquestions = ['b', 'b']", "asked twice"),
        (
            "[plugins.lookups]\npay = 'tests.tools.plugins.workplace:Balance'\n"
            "[topics.pay]\nexamples = ['a']",
            "pay names both a topic and a plugin",
        ),
    ],
)
def test_a_wrong_topic_is_refused_with_its_fix(toml, advice, tmp_path):
    (path := tmp_path / "baton.toml").write_text(toml)
    with pytest.raises(SetupError, match=advice):
        Config.load(path)


async def test_a_channel_or_route_that_cannot_work_stops_the_start(world):
    for channel, advice in (
        (SUPPORT, "topics.pay: CSUPPORT is a support channel"),
        ("#people", 'topics.pay: "#people" is no id'),
        ("COTHER", "topics.pay: COTHER .*private"),
    ):
        with pytest.raises(SetupError, match=advice):
            await world.start({"topics": {"pay": PAY | {"channel": channel}}})
    for intent, advice in (("hazzard", "Did you mean hazard"), ("cancel_order", "needs a shop")):
        routes = [{"intent": intent, "channel": BILLING}]
        with pytest.raises(SetupError, match=advice):
            await world.start(TEAM | {"routes": routes}, BATON_ORDERS=None)


async def test_a_desk_with_no_shop_never_speaks_of_orders(world, embedder, tmp_path):
    (tmp_path / "wifi.md").write_text("# Wi-Fi\n\nThe guest network is open to visitors.")
    world.models = replace(world.models, knowledge=Knowledge.load(tmp_path, embedder))
    await world.start(TEAM, BATON_ORDERS=None)
    for text in ("hello", "where is my parcel, #48213?", "the tracking is not working"):
        await world.chat().say(text)
    await world.click(SAM, world.card("correct"), "correct")
    form = json.dumps(world.slack.modal(SAM))
    said = " ".join(
        m.shown for m in world.slack.all_messages() if m.from_bot and m.channel != SUPPORT
    )
    assert "Pay errors" in form
    assert not re.search(r"\border|refund", form + said, re.IGNORECASE)


async def test_reports_count_topics_and_give_the_bot_no_credit_for_what_it_did_not_serve(
    world,
    baton,  # noqa: F811
):
    await world.start(TEAM | {"desk": {"ask_before_handover": True}})
    await raise_pay_error(world.chat())
    for first, second in (
        ("Do you sponsor chess tournaments?", "no"),
        ("I want a refund", "never mind"),
        ("Where is order 1002?", "ok"),
    ):
        chat = world.chat()
        await chat.say(first)
        await chat.say(second)
    await skip(world, hours=49)
    await skip(world, hours=73)

    report = json.loads((await baton("report", "--json")).stdout)
    assert (report["volume"]["intents"]["pay"], report["handover_reasons"]) == (1, {"topic": 1})
    resolved = report["resolved"]
    assert (resolved["not_served"], resolved["bot_customer_left"]) == (2, 1)


async def test_a_deleted_answer_is_gone_but_its_request_still_reaches_staff(world, chat):
    await world.slack.remove(await raise_pay_error(chat))
    await world.settle()
    assert "{31st}" not in await world.stored()
    await world.skip(minutes=11)
    assert "Pay errors" in world.cards(BILLING)[0].shown


async def test_a_deleted_request_does_not_reach_staff(world, chat):
    await chat.say("hello")
    request = await chat.post("My salary is wrong")
    await world.settle()
    await world.slack.remove(request)
    await world.skip(minutes=11)
    assert world.cards(BILLING) == []


async def test_a_forgotten_person_leaves_nothing_in_another_customers_ticket(world, baton):  # noqa: F811
    chat = world.chat(BEN)
    await chat.say("hello")
    await raise_pay_error(chat, user=ANA)
    await chat.say_unanswered("@Ana are you in today?")
    await baton("forget", ANA, "--yes")
    stored = (await world.ticket()).model_dump_json()
    assert not re.search(f"{ANA}|Ana|31st", stored)
