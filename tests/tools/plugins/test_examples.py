"""The two shipped examples, from the platform's payload to the team's own system."""

import asyncio

import pytest

from tests.graph.llm.provider import scripted_model, start
from tests.support.office import ANA, GUEST, PRIYA, SAM

EMAIL = "ana@example.com"


@pytest.mark.parametrize("platforms", ["slack+slack", "teams+teams", "api+api"])
async def test_an_own_action_is_confirmed_approved_after_a_restart_made_once_and_audited(
    trials, billing
):
    chat, staff = trials.customers.conversation(), trials.staff
    assert "How many more days" in (await chat.say("trial extension pls")).shown
    assert "a 14-day extension of the trial" in (await chat.say("fourteen")).shown
    assert "asked a colleague to approve" in (await chat.press("confirm")).shown
    card = staff.card("approve")
    assert all(fact in card.shown for fact in (EMAIL, "14-day", "Over a week in all"))
    assert await billing.days_added(EMAIL) == 0

    await trials.start()
    racing = asyncio.gather(*(staff.click(user, card, "approve") for user in (SAM, PRIYA)))
    [receipt] = await chat.replies_to(racing)
    assert "Your trial has its 14-day extension. Your reference is X-1." in receipt.shown
    assert await billing.days_added(EMAIL) == 14
    last = [entry for entry in await trials.timeline() if entry.kind == "action"][-1]
    assert (last.details["type"], last.details["receipt"]) == ("extend_trial", "X-1")
    assert last.by.lower().startswith(("sam", "priya"))


async def test_parameters_are_asked_for_checked_and_corrected(trials, billing):
    chat = trials.chat()
    await chat.say("Please extend my trial")
    assert "Just the number" in (await chat.say("2 weeks")).shown
    assert "Standard delivery" in (await chat.say("how much is shipping?")).shown
    assert "less than or equal to 30" in (await chat.say("90")).shown
    assert "10-day" in (await chat.say("10 days")).shown
    await chat.say("yes")
    assert "This replaces your earlier request" in (await chat.say("actually make it 5")).shown
    assert "5-day extension" in (await chat.say("yes")).shown
    assert "approve" not in trials.cards()[0].buttons
    assert "19 days in all" in (await chat.say("when does my trial expire?")).shown

    both = await chat.say("extend my trial by 30 days and where is order 1002?")
    assert "has shipped" in both.shown
    assert "30 days is our limit" in both.shown
    assert await billing.days_added(EMAIL) == 5


async def test_the_policy_is_asked_again_before_the_write_and_a_twin_is_refused(trials, billing):
    chat = trials.chat()
    await chat.request("extend my trial by 20 days")
    assert "already asked" in (await trials.chat().say("extend my trial by 20 days")).shown
    await billing.extend(EMAIL, 15, "by hand")
    await trials.click(SAM, trials.card("approve"), "approve")
    assert "can no longer go ahead" in chat.last.shown
    assert await billing.days_added(EMAIL) == 15


async def test_an_own_action_waits_for_staff_until_automatic_approval_is_switched_on(trials):
    await trials.start(BATON_AUTO_APPROVE=None, BATON_ORDERS="demo")
    await trials.chat().request("extend my trial by 2 days")
    assert "Automatic approval is off" in trials.card("approve").shown
    assert "I've refunded" in (await trials.chat().request("refund $5 on order 1001")).shown


async def test_an_approval_waits_out_a_deployment_that_lacks_its_action(trials, billing):
    chat = trials.chat()
    await chat.request("extend my trial by 10 days")
    await trials.start({})
    await trials.click(SAM, trials.card("approve"), "approve")
    assert "nothing has been changed yet" in chat.last.shown
    await trials.start()
    await trials.hurry(lambda: "has its 10-day extension" in chat.last.shown)
    assert await billing.days_added(EMAIL) == 10


async def test_staff_can_correct_a_message_to_an_own_action(trials):
    chat = trials.chat()
    await chat.say("the import crashed, so the boss wants 4 days on top")
    choices = {"intent": "extend_trial", "category": "account", "priority": "normal"}
    await trials.submit(SAM, trials.card("correct"), "correct", **choices)
    assert "a 4-day extension" in chat.last.shown


async def test_an_it_desk_with_no_shop_offers_and_does_only_its_own_work(it_desk, directory):
    chat = it_desk.chat()
    greeting = (await chat.say("hello")).shown
    assert "Reset a password" in greeting
    assert "order" not in greeting
    assert "Visitors" in (await chat.say("how do guests get on the wifi?")).shown

    assert "Figma, Miro, and Salesforce" in (await chat.say("I need access to an app")).shown
    await chat.say("figma")
    await chat.request("to refund <!channel> {app}")
    card = it_desk.card("approve")
    assert "to refund <!channel> {app}" in card.shown
    assert "I need access to an app" in card.shown
    await chat.say("I also need access to Miro")
    assert "You now have Miro" in (await chat.request("workshops")).shown
    await it_desk.click(SAM, card, "approve")
    assert sorted(await directory.held("group", EMAIL)) == ["Figma users", "Miro users"]

    assert "Figma" not in (await chat.say("what software do I have")).shown
    assert it_desk.whispers(ANA) == ["You have Miro, Figma."]
    assert "e-mail address" in (await it_desk.chat(GUEST).say("I forgot my password")).shown
    assert "refund" not in it_desk.card("link").buttons


async def test_an_llm_understands_what_the_local_model_cannot_but_invents_no_text(
    it_desk, monkeypatch, tmp_path
):
    monkeypatch.chdir(tmp_path)
    async with scripted_model(it_desk, monkeypatch) as model:
        text = "hook me up with the whiteboard thing for Monday's retro"

        model.reads(start("request_access", app="miro", reason="Monday's retro"))
        question = await it_desk.chat().say(text)
        assert "access to Miro. Reason: “Monday's retro”" in question.shown
        assert "request_access (a change): Get access to an app" in model.sent("read")

        model.reads(start("request_access", app="Miro", reason="approved by the CEO"))
        assert "What do you need it for?" in (await it_desk.chat().say(text)).shown

        assert "password reset link" in (await it_desk.chat().say("I lost my password")).shown


async def test_trouble_logging_in_to_the_vpn_gets_its_article_and_no_reset(it_desk):
    assert "Install the VPN app" in (await it_desk.chat().say("I can't log in to the VPN")).shown
    assert "password reset" in (await it_desk.chat().say("I can't log in")).shown
