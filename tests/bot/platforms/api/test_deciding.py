"""Decisions through the API."""

import asyncio

import pytest

from bot.config.settings import Settings
from bot.platforms.api import verdicts
from bot.platforms.api.access import ApiTokens
from tests.bot.platforms.api.conftest import CUSTOMER, NO_CHAT, STAFF, TOKENS
from tests.support.office import SAM


async def test_a_decision_pays_updates_the_card_and_cannot_be_made_twice(api, world):
    path, item = await api.awaiting_approval()
    card = world.card("approve")
    assert (await api.resume(path, item, "approve", token=CUSTOMER)).status_code == 403

    first = await api.resume(path, item, "approve", key="k")
    assert (first.status_code, first.json()["waiting"]) == (200, [])
    assert (await api.resume(path, item, "approve", key="k")).status_code == 200
    assert (await api.resume(path, item, "reject")).status_code == 409
    await world.settle()
    assert world.paid == [("1001", "80.00")]
    assert "Approved by priya" in world.now(card).shown


async def test_a_decision_that_loses_the_race_with_a_click_gets_409(api, world):
    path, item = await api.awaiting_approval()
    await world.stop_worker()
    await world.slack.click(SAM, world.card("reject"), "reject")
    call = asyncio.create_task(api.resume(path, item, "approve"))
    while len(await world.baton.inbox.queued("api-T-1001")) < 2:
        pass
    await world.start_worker()

    assert (await call).status_code == 409
    assert "Rejected by Sam Rivera first" in (await call).json()["error"]
    assert world.paid == []


async def test_of_decisions_sent_together_one_counts(api, world):
    path, item = await api.awaiting_approval()
    answers = await asyncio.gather(*(api.resume(path, item, "approve") for _ in range(4)))

    assert sorted(answer.status_code for answer in answers) == [200, 409, 409, 409]
    assert world.paid == [("1001", "80.00")]


async def test_with_no_worker_a_decision_is_kept_and_a_second_is_refused(api, world, monkeypatch):
    monkeypatch.setattr(verdicts, "WAIT_SECONDS", 0.05)
    path, item = await api.awaiting_approval()
    await world.stop_worker()

    assert [(await api.resume(path, item, a)).status_code for a in ("approve", "reject")] == [
        202,
        409,
    ]
    await world.start_worker()
    await world.settle()
    assert world.paid == [("1001", "80.00")]


async def test_a_decision_is_validated_before_it_is_stored(api, world):
    path, item = await api.awaiting_approval()
    for status, action, more in [
        (422, "edit", {}),
        (422, "edit", {"amount": "81"}),
        (422, "approve", {"amount": "10"}),
        (422, "approve", {"ammount": "10"}),
        (422, "pay", {}),
        (409, "resolve", {}),
        (403, "approve", {"by": "ana@example.com"}),
    ]:
        assert (await api.resume(path, item, action, **more)).status_code == status, (action, more)
    assert world.paid == []

    await api.resume(path, item, "edit", "sso:priya", amount=60.5)
    assert world.paid == [("1001", "60.50")]


async def test_one_person_is_not_two_approvers_by_using_the_api_and_the_card(api, world):
    await api.start({"approvals": {"two_people_over": {"USD": 50}}})
    path, item = await api.awaiting_approval()
    await world.click(SAM, world.card("approve"), "approve")

    for name in ("Sam", "@sam", "Sam Rivera <sam@example.com>"):
        assert (await api.resume(path, item, "approve", name)).status_code == 422
    assert (await api.resume(path, item, "approve", "Sam@example.com")).status_code == 403
    assert world.paid == []
    await api.resume(path, item, "approve")
    assert world.paid == [("1001", "80.00")]


async def test_nobody_approves_their_own_refund_under_another_name(api, world):
    path = await api.open("I want to talk to a person")
    [handover] = (await api.get(token=STAFF))["waiting"]
    refund = {"order": "1001", "amount": "80"}
    assert (await api.resume(path, handover["id"], "refund", "Sam", **refund)).status_code == 422
    await world.submit(SAM, world.card("refund"), "refund", "80", order="1001")

    item = (await api.get(token=STAFF))["waiting"][0]["id"]
    assert (await api.resume(path, item, "approve", "Sam")).status_code == 422
    assert (await api.resume(path, item, "approve", "sam@example.com")).status_code == 403
    assert world.paid == []


async def test_whoever_is_assigned_through_the_api_is_alerted_in_the_chat(api, world):
    path = await api.open("I want to talk to a person")
    [item] = (await api.get(token=STAFF))["waiting"]
    card = world.card("assign")
    await api.resume(path, item["id"], "assign", to="sam@example.com")
    await world.settle()

    assert f"<@{SAM}>" in str(world.slack.messages(card.channel, card.ts)[-1].blocks)


def test_a_token_that_both_settings_hold_decides_nothing():
    settings = Settings(_env_file=None, baton_api_token="same ", baton_api_staff_token="same")

    assert ApiTokens.of(settings).role_of("Bearer same") == "customer"


async def test_only_the_customers_token_confirms(api, world):
    path = await api.open("refund $20 on order 1001")
    [item] = (await api.get())["waiting"]

    assert (await api.resume(path, item["id"], "confirm")).status_code == 403
    assert (await api.resume(path, item["id"], "confirm", token=CUSTOMER)).status_code == 200
    assert world.paid == [("1001", "20.00")]


async def test_a_back_office_can_decide_a_slack_ticket(api, world):
    chat = world.chat()
    await chat.request("refund $80 on order 1001")
    [item] = (await api.get(token=STAFF))["waiting"]
    assert item["card"]["Amount"] == "$80.00"

    await api.resume("/tickets/T-1001", item["id"], "reject", text="It was used.")
    await world.settle()
    assert "priya wrote: “It was used.”" in chat.last.shown


@pytest.mark.parametrize("first_start", [TOKENS | NO_CHAT])
async def test_a_whole_handover_needs_no_chat_platform(api, world):
    path = await api.open("I want to talk to a person")
    [item] = (await api.get(token=STAFF))["waiting"]
    for action, more in [
        ("assign", {"to": "sam@example.com"}),
        ("correct", {"priority": "urgent"}),
        ("reply", {"text": "Hello Ana"}),
        ("refund", {"order": "1001", "amount": "10"}),
        ("resolve", {}),
    ]:
        answer = await api.resume(path, item["id"], action, **more)
        assert answer.status_code == 200, answer.text

    assert (answer.json()["status"], answer.json()["priority"]) == ("resolved", "urgent")
    assert "Hello Ana" in str(await api.get())
    assert (world.paid, list(world.slack.calls)) == ([("1001", "10.00")], [])
