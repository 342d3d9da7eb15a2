"""Who in a Slack staff channel is staff, and what Baton does until Slack has said."""

from dataclasses import replace

import httpx
import pytest

from baton.errors import SetupError, Unavailable
from baton.people import Person
from bot.lab.sandbox import ApiError, ServerError
from bot.platforms.directory import CombinedDirectory
from bot.platforms.slack import directory, readiness
from handover.model.places import Place
from tests.bot.platforms.api.conftest import TOKENS, Caller
from tests.support.office import ANA, BEN, BILLING, PRIYA, SAM, STAFF
from tests.support.waiting import eventually

STAFF_ONLY = ["Only members of the support team can do that."]
GROUP = {"name": "Finance", "currency": "USD", "over": 500, "members": [PRIYA]}


@pytest.fixture(autouse=True)
def _quick_checks(monkeypatch):
    monkeypatch.setattr(directory, "WATCH_SECONDS", 0.05)
    monkeypatch.setattr(readiness, "AFTER_OUTAGE_SECONDS", 0)
    monkeypatch.setattr(readiness, "AFTER_REFUSAL_SECONDS", 0)


def make_guest(world, user):
    world.slack.members[user] = replace(world.slack.members[user], is_guest=True)


async def waiting_card(world, chat):
    await chat.request("refund $80 on order 1001")
    return world.card("approve")


async def problems(world):
    async with httpx.AsyncClient() as http:
        answer = await http.get(f"{world.url}/healthz")
    assert answer.status_code == 200
    return " ".join(answer.json()["problems"])


async def shows(world, problem):
    async def is_shown():
        return problem in await problems(world)

    await eventually(is_shown)


async def start_while_slack_is_away(world):
    async def away(method, params):
        return ServerError()

    world.slack.intercept = away
    await world.start(**TOKENS)


async def ask_through_api(world, text):
    """Return the ticket, once the text is answered."""
    async with httpx.AsyncClient() as http:
        api = Caller(world, http)
        opened = await api.post("/tickets", email="ana@example.com", text=text)
        path = f"/tickets/{opened.json()['id']}"

        async def is_answered():
            return len((await api.get(path))["messages"]) > 1

        await eventually(is_answered)
        return str(await api.get(path))


async def test_a_guest_can_neither_decide_nor_reply_nor_see_the_queue(world, chat):
    card = await waiting_card(world, chat)
    assert "T-1001" in (await world.home(PRIYA)).shown
    make_guest(world, PRIYA)

    await world.click(PRIYA, card, "approve")
    await world.staff_say(card, "@Baton reply hello", PRIYA)
    assert (world.paid, world.whispers(PRIYA)) == ([], STAFF_ONLY * 2)
    assert "T-1001" not in (await world.home(PRIYA)).shown


@pytest.mark.parametrize(
    "approvals", [{"guests": ["Priya@example.com"]}, {"seniors": [PRIYA]}, {"groups": [GROUP]}]
)
async def test_a_guest_who_is_named_is_staff(world, chat, approvals):
    make_guest(world, PRIYA)
    await world.start({"approvals": approvals})
    await world.click(PRIYA, await waiting_card(world, chat), "approve")
    assert world.paid == [("1001", "80.00")]


@pytest.mark.parametrize("guest_is_heard_first", [False, True])
async def test_a_guest_who_answers_a_customer_is_not_talked_over(world, chat, guest_is_heard_first):
    make_guest(world, PRIYA)
    await chat.post("where is order 1002?", deliver=not guest_is_heard_first)
    await world.settle()
    await chat.say_unanswered("Let me look. Where is order 1003?", PRIYA)
    await chat.say_unanswered("refund $20 on order 1001")

    assert (await world.ticket()).customer.id == f"slack:{ANA}"
    await world.click(SAM, world.card("hand_back"), "hand_back")
    assert "Cushion" in (await chat.say("where is order 1003?")).shown


async def test_a_guests_own_request_is_served(world):
    make_guest(world, BEN)
    world.slack.channels[STAFF].members.add(BEN)
    assert "Floor lamp" in (await world.chat(BEN).say("where is order 2001?")).shown


@pytest.mark.parametrize(("channel", "setting"), [(STAFF, "STAFF_CHANNEL"), (BILLING, BILLING)])
async def test_a_public_staff_channel_stops_the_start(world, channel, setting):
    world.slack.channels[channel].private = False
    with pytest.raises(SetupError, match=f"{setting} is public.*Make it private"):
        await world.start({"routes": [{"channel": BILLING, "category": "billing"}]})


@pytest.mark.parametrize("change", [("private", False), ("ext_shared", True)])
async def test_who_joins_a_channel_that_was_opened_later_is_not_staff(world, chat, change):
    card = await waiting_card(world, chat)
    setattr(world.slack.channels[STAFF], *change)
    await world.slack.join(BEN, STAFF)

    await world.click(BEN, card, "approve")
    assert (world.paid, world.whispers(BEN)) == ([], STAFF_ONLY)
    assert "BATON_STAFF_CHANNEL is" in await problems(world)
    await world.click(SAM, card, "approve")
    assert world.paid == [("1001", "80.00")]


async def test_cards_wait_while_the_staff_channel_is_public(world, chat, monkeypatch):
    monkeypatch.setattr(directory, "STAFF_SECONDS", 0.05)
    await world.start()
    world.slack.channels[STAFF].private = False
    await shows(world, "is public")
    await chat.post("I want to talk to a person")
    await shows(world, f"Cannot post in {STAFF}")
    assert world.cards() == []

    world.slack.channels[STAFF].private = True
    await world.hurry(world.cards)


async def test_baton_starts_while_slack_is_away_and_loses_no_message(world, chat):
    await start_while_slack_is_away(world)
    assert "Slack has not answered" in await problems(world)
    assert "Wool throw" in await ask_through_api(world, "where is order 1002?")
    message = await chat.post("@Baton where is order 1003?", deliver=False)
    assert await world.slack.deliver(message) == 200

    world.slack.intercept = None
    await world.hurry(lambda: chat.replies)
    assert "Cushion" in chat.last.shown
    assert await problems(world) == ""


@pytest.mark.parametrize("fault", ["is public", "refuses the token"])
async def test_a_fault_that_is_found_late_keeps_slack_unused_until_it_is_mended(world, chat, fault):
    card = await waiting_card(world, chat)
    await start_while_slack_is_away(world)
    await ask_through_api(world, "I want to talk to a person")

    async def wrong_token(method, params):
        return ApiError("invalid_auth") if method == "auth.test" else None

    world.slack.channels[STAFF].private = fault != "is public"
    world.slack.intercept = wrong_token if fault == "refuses the token" else None
    await shows(world, fault)
    world.slack.channels[STAFF].members.add(BEN)
    await world.slack.click(BEN, card, "approve")
    world.slack.calls.clear()
    await world.hurry(lambda: len(world.slack.calls) > 12)
    assert {call.method.split(".")[0] for call in world.slack.calls} <= {"auth", "conversations"}

    world.slack.channels[STAFF].members.remove(BEN)
    world.slack.channels[STAFF].private, world.slack.intercept = True, None
    await world.hurry(lambda: len(world.cards()) == 2)
    await world.settle()
    assert world.paid == []


async def test_a_guest_is_not_staff_on_another_platform_while_slack_is_away():
    class Platform:
        is_away = False

        async def person(self, person_id, fresh=False):
            name = person_id.partition(":")[2]
            is_staff = person_id == "slack:sam"
            email = f"{name}@example.com"
            return Person(id=person_id, name=name, email=email, is_staff=is_staff, is_ours=True)

        async def members(self, channel):
            if self.is_away:
                raise Unavailable("503")
            return ["slack:sam", "slack:guest"]

    slack = Platform()
    staff_channels = [Place(platform="slack", channel=STAFF)]
    accounts = CombinedDirectory({"slack": slack, "teams": Platform()}, staff_channels)
    for slack.is_away in (False, True):
        assert (await accounts.person("teams:sam")).is_staff
        assert not (await accounts.person("teams:guest")).is_staff


@pytest.mark.parametrize(("name", "is_staff"), [("sam", True), ("ana", False), ("nobody", False)])
async def test_a_press_on_another_platform_does_not_wait_for_every_profile_of_the_staff(
    name, is_staff
):
    class Platform:
        async def person(self, person_id, fresh=False):
            if person_id == "slack:unreadable":
                raise Unavailable("503")
            channels = frozenset([STAFF] if person_id == "slack:sam" else [])
            email = f"{person_id.partition(':')[2]}@example.com"
            return Person(id=person_id, name="", email=email, is_ours=True, staff_channels=channels)

        async def person_named(self, email):
            return None if "nobody" in email else f"slack:{email.partition('@')[0]}"

        async def members(self, channel):
            return ["slack:unreadable", "slack:sam"]

    staff_channels = [Place(platform="slack", channel=STAFF)]
    accounts = CombinedDirectory({"slack": Platform(), "teams": Platform()}, staff_channels)
    assert (await accounts.person(f"teams:{name}", fresh=True)).is_staff == is_staff


async def test_someone_named_by_address_is_alerted_as_soon_as_they_join_the_staff(world, chat):
    await world.start({"deadlines": {"escalate_to": world.slack.members[BEN].email}})
    await chat.say("I want to talk to a person")
    await world.skip(days=1)
    assert f"<@{BEN}>" not in str(world.slack.all_messages())

    world.slack.channels[STAFF].members.add(BEN)
    await world.click(SAM, world.card("related"), "related")  # which reads the members again
    await world.skip(days=8)

    assert f"<@{BEN}>" in str(world.slack.all_messages())
