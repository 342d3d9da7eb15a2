"""A ticket on a confidential topic is for one channel's members, whichever way others look."""

import json
from types import SimpleNamespace

import pytest

from bot.lab.sandbox import ApiError
from graph.understanding import Understanding
from handover.staff.confidential import topic_among
from tests.bot.admin.reports.conftest import baton  # noqa: F401
from tests.desks.conftest import on_slack
from tests.support.api import STAFF, TOKENS
from tests.support.office import ANA, BEN, LENA, SAM

REPORT = "I want to report harassment by Victor Drake"
SECRETS = ("Victor", "harassment", "Conduct", "conduct", "T-1001", "Ana")


def seen_outside(company):
    """All that Baton has posted where anyone but she and the People team can read it."""
    private = (company.people, company.app.dm(ANA), company.app.dm(LENA))
    posted = company.staff.everything_posted()
    return "\n".join(m.shown for m in posted if m.channel not in private and m.only_for != LENA)


async def test_it_moves_to_a_direct_message_and_nothing_is_repeated_where_it_began(company):
    await company.open_for()
    thread, direct = company.customers.conversation(ANA), company.direct(ANA)
    message = await thread.post(REPORT)
    await company.settle()
    [card] = company.cards_in(company.people)

    await company.customers.remove(message)
    await direct.replies_to(direct.post("It happened on Monday"))
    await company.staff.talk(card, "@Baton reply I am sorry. Can we talk today?", user=LENA)

    assert seen_outside(company) == "I've replied to you in a direct message."
    assert "Can we talk today?" in direct.last.shown
    assert REPORT in company.staff.under(card)
    assert "It happened on Monday" in company.staff.under(card)


async def test_what_follows_in_the_open_thread_gives_nobody_else_the_ticket(company):
    await company.open_for()
    thread = company.customers.conversation(ANA)
    await thread.say(REPORT)

    await thread.say_unanswered("what is this about? any update on the ticket?", user=BEN)
    await thread.say_unanswered("I'll take this one", user=SAM)
    await thread.say_unanswered("any update?")
    assert (await company.ticket()).owner is None
    assert "T-1001" in company.direct(ANA).last.shown


@pytest.mark.parametrize("is_queued_behind", [False, True])
async def test_her_next_post_in_the_channel_is_a_ticket_of_its_own(company, is_queued_behind):
    await company.open_for(desk={"group_seconds": 120})
    report, starter = company.customers.conversation(ANA), company.customers.conversation(ANA)
    if is_queued_behind:
        await company.stop_worker()
        await report.post(REPORT)
        await starter.post("We have a new starter next month")
        await company.start_worker()
        await company.settle()
    else:
        await report.say(REPORT)
        await starter.say("We have a new starter next month")

    assert "What is their name?" in starter.last.shown
    assert "When do they start?" in (await starter.say("Jo Park")).shown
    assert "new starter" not in company.all_in(company.people)
    assert (await company.ticket("T-1002")).confidential_to is None


@on_slack
async def test_posted_just_after_another_request_it_takes_its_thread_with_it(company):
    await company.open_for(desk={"group_seconds": 120})
    await company.customers.conversation(ANA).say("I want to talk to a person")
    report = company.customers.conversation(ANA)
    await report.say(REPORT)
    await report.post("Victor did it again today")
    await company.settle()

    assert "Victor" not in seen_outside(company)
    assert "did it again" in company.all_in(company.people)


async def test_no_way_of_reading_it_works_for_staff_outside_its_channel(company, baton):  # noqa: F811
    await company.open_for(
        TOKENS, report={"weekly": True}, deadlines={"escalate_to": "sam@example.com"}
    )
    staff, api = company.staff, company.platforms["api"]
    await company.customers.conversation(ANA).say(REPORT)
    await company.customers.conversation(BEN).say("I want to talk to a person")
    [card], other = company.cards_in(company.people), staff.card("reply")
    await company.skip(days=8)  # past its deadline, its reminder and the weekly post

    for channel in (staff.support, staff.staff):
        queue = await staff.command(SAM, channel=channel)
        assert "Waiting: 1 ·" in queue.shown
        assert "Overdue: 1" in queue.shown
    await staff.click(SAM, queue, "refresh")
    await staff.click(SAM, other, "related")
    answers = [(await staff.command(SAM, "T-1001")).shown, (await staff.command(BEN, "1001")).shown]
    answers.append(await staff.submit(SAM, other, "merge", "T-1001"))
    answers.append(
        (await company.customers.conversation(BEN).say("status of ticket T-1001?")).shown
    )
    assert all(
        "no ticket T-1001" in each or "can't find a ticket T-1001" in each for each in answers
    )
    outside = seen_outside(company)
    for answer in answers:
        outside = outside.replace(answer, "")

    shown = [outside, json.dumps(await api.read("", STAFF))]
    shown += [(await baton("report", *form)).stdout for form in ([], ["--json"], ["--html"])]
    shown += [(await company.home(SAM)).shown] if company.is_slack else []
    assert "The week in support" in outside
    assert [secret for secret in SECRETS for text in shown if secret in text] == []
    for path in ("", "/history", "/stream?follow=false"):
        assert (await api.call("GET", f"/T-1001{path}", STAFF)).status_code == 404

    for button in ("take_over", "resolve", "related"):
        await staff.click(SAM, card, button)
    assert "can't be given" in await staff.submit(LENA, card, "assign", company.picked(SAM))
    assert (await company.ticket()).status == "waiting_staff"
    assert REPORT in (await staff.command(LENA, "T-1001", channel=company.people)).shown


async def test_her_other_tickets_tell_other_staff_nothing_of_it(company):
    await company.open_for()
    await company.customers.conversation(ANA).say(REPORT)
    chat = company.customers.conversation(ANA)
    await chat.say("where is order 1002?")
    await chat.say("what is the status of my tickets?")
    await chat.say("I want to talk to a person")
    await company.staff.click(SAM, company.staff.card("related"), "related")

    assert [secret for secret in SECRETS[:-1] if secret in seen_outside(company)] == []


async def test_raised_while_other_staff_have_her_chat_it_begins_a_ticket_of_its_own(company):
    await company.open_for()
    direct = company.direct(ANA)
    await direct.say("I want to talk to a person")
    await company.staff.click(SAM, company.staff.card("take_over"), "take_over")

    assert "T-1002" in (await direct.say(REPORT)).shown
    await direct.replies_to(direct.post("Victor did it again today"))
    assert "Victor" not in seen_outside(company)
    assert "Victor" not in str(await company.timeline())
    assert "did it again" in company.all_in(company.people)
    assert (await company.ticket()).owner.name == "Sam Rivera"


MIXED = "Please refund order 1001, the lamp arrived broken. Also, my manager bullies me"


async def held_in_the_open(company):
    await company.open_for()
    thread = company.customers.conversation(ANA)
    await thread.say("I want to talk to a person")
    await company.staff.click(SAM, company.staff.card("take_over"), "take_over")
    return thread


async def test_beside_an_ordinary_request_it_does_not_reach_the_staff_who_have_the_ticket(company):
    thread = await held_in_the_open(company)

    await thread.post(MIXED)
    await company.settle()

    assert "bullies" not in seen_outside(company)
    assert "bullies" in company.all_in(company.people)


@pytest.fixture
def noticed_late(monkeypatch):
    """As where only an LLM understands it."""

    async def misses(*_):
        return None

    monkeypatch.setattr("handover.staff.confidential.topic_of", misses)


@pytest.mark.usefixtures("noticed_late")
async def test_another_persons_request_does_not_follow_it_to_her_direct_chat(company):
    thread = await held_in_the_open(company)
    await thread.say_unanswered(REPORT)
    await thread.say_unanswered("Where is order 2001?", user=BEN)

    await company.staff.click(SAM, company.staff.card("hand_back"), "hand_back")

    assert "2001" not in company.all_in(company.app.dm(ANA))
    assert "Order 2001" in seen_outside(company)


@pytest.mark.usefixtures("noticed_late")
async def test_another_persons_report_is_taken_out_of_the_ticket_that_it_leaves(company):
    thread = await held_in_the_open(company)
    await thread.say_unanswered(REPORT, user=BEN)
    await thread.say_unanswered("Do you sell electric scooters?")

    await company.staff.click(SAM, company.staff.card("hand_back"), "hand_back")

    assert (await company.ticket()).handover.reason == "unanswered"
    assert "Victor" not in seen_outside(company)
    assert "Victor" not in str(await company.timeline())


@pytest.mark.usefixtures("noticed_late")
async def test_what_another_person_adds_to_their_report_moves_with_it(company):
    thread = await held_in_the_open(company)
    await thread.say_unanswered(REPORT, user=BEN)
    await thread.say_unanswered("Can you make sure that Victor does not find out?", user=BEN)

    await company.staff.click(SAM, company.staff.card("hand_back"), "hand_back")

    assert "Victor" not in seen_outside(company)
    assert "does not find out" in company.all_in(company.people)


@pytest.mark.usefixtures("noticed_late")
async def test_a_witnesss_words_stay_confidential_when_staff_correct_the_topic(company):
    thread = await held_in_the_open(company)
    await thread.say_unanswered("I saw Victor shout at her on Monday, is that allowed?", user=BEN)

    await company.staff.submit(SAM, company.staff.card("correct"), "correct", intent="conduct")

    assert "Victor" not in company.all_in(STAFF)
    assert len(company.cards_in(company.people)) == 2
    assert company.all_in(company.app.dm(BEN))


@pytest.mark.usefixtures("noticed_late")
@pytest.mark.parametrize("author", [ANA, BEN])
async def test_noticed_only_after_hand_back_it_is_answered_in_its_authors_direct_chat(
    company, author
):
    thread = await held_in_the_open(company)
    await thread.say_unanswered(REPORT, user=author)

    await company.staff.click(SAM, company.staff.card("hand_back"), "hand_back")
    [card] = company.cards_in(company.people)
    await company.staff.talk(card, "@Baton reply Can we talk today?", user=LENA)

    told = [m for m in company.staff.everything_posted() if "Can we talk today?" in m.shown]
    assert {m.channel for m in told} - {company.people} == {company.app.dm(author)}


@pytest.mark.parametrize("direct", [True, False])
async def test_added_by_an_edit_it_begins_a_ticket_of_its_own(company, direct):
    await company.open_for()
    chat = company.customers.conversation(ANA, direct=direct)
    await chat.say("I want to talk to a person")
    message = await chat.post("It is about work")
    await company.settle()

    await company.customers.edit(message, REPORT)

    assert "Victor" not in seen_outside(company)
    assert "Victor" not in str(await company.timeline())
    assert REPORT in company.all_in(company.people)
    assert "T-1002" in company.direct(ANA).last.shown
    assert (await company.ticket()).status == "waiting_staff"


async def test_an_edit_that_makes_a_request_confidential_stops_the_request(company):
    await company.open_for()
    chat = company.customers.conversation(ANA)
    message = await chat.post("refund $80 on order 1001")
    await company.settle()
    await chat.press("confirm")

    await company.customers.edit(message, REPORT)

    assert (await company.ticket()).open_proposals == []
    assert "I've stopped" in seen_outside(company)
    assert "Victor" not in seen_outside(company)
    assert REPORT in company.all_in(company.people)


async def test_raised_in_a_colleagues_thread_it_leaves_nothing_in_their_ticket(company):
    await company.open_for()
    chat = company.customers.conversation(BEN)
    await chat.say("where is order 2001?")
    await chat.say(REPORT, user=ANA)
    await chat.say("I want to talk to a person")

    assert "Victor" not in seen_outside(company)
    assert REPORT in company.all_in(company.people)


async def test_staff_can_correct_a_ticket_to_it_and_their_own_card_goes_blank(company):
    await company.open_for()
    await company.customers.conversation(ANA).say(
        "Something is going on with Victor, get me a person"
    )
    card = company.staff.card("correct")
    topic = "conduct" if company.is_slack else "Conduct at work"
    await company.staff.submit(SAM, card, "correct", intent=topic)

    assert "Victor" not in seen_outside(company)
    assert "Victor" in company.all_in(company.people)
    assert "T-1001" in company.direct(ANA).last.shown


@on_slack
async def test_its_card_waits_for_its_own_channel_and_never_goes_to_the_main_one(company):
    await company.open_for()
    company.slack.channels[company.people].archived = True
    await company.customers.conversation(ANA).post(REPORT)
    await company.slack.until(
        lambda: any(call.error == "is_archived" for call in company.slack.calls)
    )

    company.slack.channels[company.people].archived = False
    await company.hurry(lambda: company.cards_in(company.people))
    assert company.staff.cards() == []


@on_slack
async def test_with_no_direct_message_the_thread_still_shows_nothing(company):
    await company.open_for()
    company.slack.fail_next("conversations.open", ApiError("missing_scope"))
    thread = company.customers.conversation(ANA)
    await thread.say_unanswered(REPORT)
    [card] = company.cards_in(company.people)
    await company.staff.talk(card, "@Baton reply About Victor", user=LENA)

    assert thread.replies == []
    assert "Write to them yourself" in card.shown


def test_a_report_that_is_read_as_an_incident_is_confidential_if_it_plainly_fits_the_topic():
    ctx = SimpleNamespace(
        team=SimpleNamespace(confidential={"conduct": "CPEOPLE"}),
        ticket=SimpleNamespace(confidential_to=None),
    )

    def topic(margin):
        read = Understanding(intent="complaint", confidence=0.9, near_misses={"conduct": margin})
        return topic_among(ctx, [read])

    assert (topic(0.19), topic(0.04)) == ("conduct", None)
