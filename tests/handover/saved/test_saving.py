"""What staff save is given to the next customer who asks, and nothing else of theirs ever is."""

import pytest

from baton.errors import FenceLost
from bot.runtime.processor import InboxProcessor
from handover.rules.reuse import checks
from tests.graph.llm.provider import cites, scripted_model
from tests.handover.saved.acts import ANSWER, QUESTION, REWORDED, SHIPPING, answered, offers, saved
from tests.support.api import CUSTOMERS, STAFF
from tests.support.office import BEN, GUEST, PRIYA, SAM
from tests.support.waiting import eventually

SIGNED = f"Hi Ana,\n{ANSWER}\nI've added it to order 1002.\n\nBest,\nSam"
NO_ANSWER = "I couldn't find an answer"


@pytest.mark.parametrize("platforms", ["slack", "teams"])
async def test_staff_save_edit_and_retire_an_answer_from_chat(desk, platforms):
    staff, store = desk.staff, desk.baton.saved

    async def ask():
        return await desk.customers.conversation(BEN).say(REWORDED)

    await desk.customers.conversation().say(f"Hello! {QUESTION} Thanks, Ana")
    card = staff.card("resolve")
    await staff.talk(card, "Don't tell her that it costs us nothing")
    await staff.submit(SAM, card, "reply", "Which lamp is it?")
    assert offers(staff.app, card) == []
    await staff.submit(SAM, card, "reply", SIGNED)
    await staff.click(SAM, card, "resolve")
    [offer] = offers(staff.app, card)
    assert NO_ANSWER in (await ask()).shown

    assert "Only members of the support team" in await refusal(staff, GUEST, offer, "save_answer")
    await staff.submit(SAM, offer, "save_answer")
    assert "already been saved, as A-1001" in await refusal(staff, PRIYA, offer, "save_answer")

    assert [(a.id, a.questions, a.text) for a in await store.all()] == [
        ("A-1001", (QUESTION,), ANSWER)
    ]
    assert "Sam Rivera saved this answer as A-1001" in staff.now(offer).shown
    reply = await ask()
    assert reply.shown.startswith(f"{ANSWER}\nSource: an earlier answer from our team")
    assert "not_helpful" in reply.buttons

    listed = await staff.command(PRIYA, "answers brass", staff.staff)
    assert f"A-1001 · {QUESTION}" in listed.shown and listed.buttons == ["show_answers"]
    await staff.click(PRIYA, listed, "show_answers")
    [opened] = [m for m in staff.everything_posted() if "edit_answer" in m.buttons]
    await staff.submit(PRIYA, opened, "edit_answer", "We engrave lamps for $18.")
    assert (await ask()).shown.startswith("We engrave lamps for $18.")
    await staff.click(PRIYA, opened, "retire_answer")
    assert "Priya Nair has edited A-1001 since" in staff.told(PRIYA)[-1]

    await staff.click(SAM, await staff.command(SAM, "answers A-1001", staff.staff), "retire_answer")
    assert "A-1001 is retired" in staff.told(SAM)[-1]
    assert NO_ANSWER in (await ask()).shown


async def refusal(staff, user, message, button):
    """Slack refuses to open the form, and Teams to take it."""
    await staff.click(user, message, button)
    if staff.app.modal(user):
        await staff.app.submit(user, {})
    return staff.told(user)[-1]


@pytest.mark.parametrize("platforms", ["api"])
async def test_a_back_office_saves_edits_and_retires_an_answer(desk):
    api = desk.staff

    async def post(path, body, token=STAFF):
        return await api.call("POST", path, token, json={"by": "sam@example.com"} | body)

    await api.conversation().say(QUESTION)
    await api.submit(SAM, api.card("reply"), "reply", SIGNED)
    [offer] = (await api.read("/T-1001", STAFF))["answers_to_save"]
    assert (offer["questions"], offer["answer"]) == ([QUESTION], ANSWER)
    assert "answers_to_save" not in await api.read("/T-1001", CUSTOMERS)

    path, once = "/T-1001/saved-answers", STAFF | {"Idempotency-Key": "k"}
    assert (await post(path, offer, CUSTOMERS)).status_code == 403
    too_long = await post(path, offer | {"answer": "x" * 2001})
    assert too_long.json()["error"] == "answer: Shorten this to 2,000 characters."
    first, again = await post(path, offer, once), await post(path, offer, once)
    assert (first.json()["id"], again.json()) == ("A-1001", first.json())
    assert (await post(path, offer)).status_code == 409
    assert (await api.conversation(BEN).say(REWORDED)).shown.startswith(ANSWER)

    own, edit = "/../saved-answers/A-1001", {"questions": [QUESTION], "answer": "It is $18."}
    assert (await post(own, edit | {"version": 1})).json()["version"] == 2
    assert (await post(f"{own}/retire", {"version": 1})).status_code == 409
    [listed] = (await api.read("/../saved-answers", STAFF))["answers"]
    assert (listed["answer"], listed["by"]) == ("It is $18.", "sam")
    assert (await post(f"{own}/retire", {"version": 2})).status_code == 204
    assert (await post(own, edit | {"version": 2})).status_code == 404


async def test_the_form_refuses_what_customers_should_not_get(world, monkeypatch):
    await saved(world)
    offer = await answered(world, "Are you hiring?", "Yes, and ana@example.com is on the list.")

    async def refused(text=None, **fields):
        return (await world.submit(SAM, offer, "save_answer", text, **fields))["errors"]

    assert "Replace or delete [e-mail address]" in (await refused())["typed"]
    assert (
        "A-1001 already answers" in (await refused("Yes.", question=QUESTION.lower()))["question"]
    )
    assert "at most 5 ways" in (await refused("Yes.", question="a\nb\nc\nd\ne\nf"))["question"]
    monkeypatch.setattr(checks, "MOST_SAVED", 1)
    assert "1 saved answers at most" in (await refused("Yes."))["typed"]
    assert len(await world.baton.saved.all()) == 1


async def test_a_topic_an_order_and_a_deleted_question_are_not_offered(world):
    examples = ["I want to report harassment", "a colleague is bullying me", "my boss harasses me"]
    await world.start({"topics": {"conduct": {"examples": examples}}})
    offer = await answered(world)
    await world.submit(SAM, world.card("resolve"), "correct", intent="conduct")
    await world.staff_say(world.card("resolve"), "@Baton reply We will speak to your manager.")
    assert (world.now(offer).buttons, offers(world.slack, world.card("resolve"))) == ([], [])

    chat = world.chat()
    await chat.say("Where is order 1002?")
    await chat.press("talk_to_human")
    await world.staff_say(world.card("resolve"), "@Baton reply It is with your neighbour.")
    assert offers(world.slack, world.card("resolve")) == []

    chat = world.chat(BEN)
    question = await chat.post(QUESTION)
    await world.settle()
    await chat.say_unanswered(ANSWER, SAM)
    [offer] = offers(world.slack, world.card("resolve"))
    await world.slack.remove(question)
    await world.settle()

    assert world.now(offer).shown == "This answer is no longer offered for saving."
    assert "engrave a name" not in (await world.ticket("T-1003")).model_dump_json()


@pytest.mark.parametrize("first_start", [{"config": {"desk": {"shadow": True}}}])
async def test_in_shadow_mode_staffs_own_answer_is_offered_and_becomes_the_next_draft(world, chat):
    await chat.say_unanswered(SHIPPING)
    card = world.card("send_draft")
    await world.click(SAM, card, "send_draft")
    assert offers(world.slack, card) == []

    await world.chat().say_unanswered(QUESTION)
    card = world.card("resolve")
    await world.staff_say(card, f"@Baton reply {ANSWER}")
    await world.submit(SAM, *offers(world.slack, card), "save_answer")
    await world.chat(BEN).say_unanswered(REWORDED)

    assert ANSWER in world.card("send_draft").shown


async def test_a_save_that_is_cut_short_is_made_once_and_another_worker_gives_it(
    world, monkeypatch
):
    offer, committing, lost = await answered(world), InboxProcessor._committing, []

    def dying_once(processor, fence, changes):
        if not lost:
            lost.append(changes)
            raise FenceLost(fence.conversation)
        return committing(processor, fence, changes)

    await world.click(SAM, offer, "save_answer")
    monkeypatch.setattr(InboxProcessor, "_committing", dying_once)
    await world.slack.submit(SAM, {})
    await eventually(lambda: lost)
    assert await world.baton.saved.all() == []
    await world.stop_worker()
    await world.start_worker()
    await world.skip(seconds=11)

    assert [answer.id for answer in await world.baton.saved.all()] == ["A-1001"]
    assert (await world.chat(BEN).say(REWORDED)).shown.startswith(ANSWER)


async def test_the_home_tab_leads_to_the_saved_answers_and_a_customers_command_does_not(world):
    await saved(world)

    await world.click(SAM, await world.home(SAM), "show_answers")
    await world.click(SAM, world.slack.home(SAM), "show_answers")

    assert world.slack.home(SAM).buttons == [
        "refresh",
        "edit_answer",
        "retire_answer",
        "show_answers",
    ]
    assert "engrave" not in (await world.command(BEN, "answers")).shown


async def test_an_llm_answers_from_a_saved_answer(world, monkeypatch, tmp_path):
    await saved(world)
    monkeypatch.chdir(tmp_path)
    async with scripted_model(world, monkeypatch, "openai") as model:
        model.answers("Do you engrave lamps?", cites("Yes, for $15.", "20 letters"))

        reply = await world.chat(BEN).say("initials on it, doable?")

    assert reply.shown.startswith("Yes, for $15.\nSource: an earlier answer from our team")
    assert "not_helpful" in reply.buttons


@pytest.mark.parametrize(
    "said",
    [
        ["One of the lamps in order 1001 arrived broken, can you send a replacement?"],
        ["Something I bought arrived broken", "a replacement please, order 1001"],
    ],
)
async def test_a_reply_about_an_order_is_not_offered(world, said):
    chat = world.chat()
    for text in said:
        await chat.say(text)
    card = world.card("resolve")
    await world.staff_say(card, "@Baton reply Sorry Ana, a new lamp ships tomorrow.")
    assert offers(world.slack, card) == []
