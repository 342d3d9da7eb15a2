"""A team's own requests, past the first message."""

from dataclasses import replace
from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from baton.errors import SetupError
from tests.graph.llm.provider import move, scripted_model, start
from tests.support.office import ANA, SAM
from tests.tools.plugins import workplace as own
from tests.tools.plugins.workplace import MADE

OFFICE = {
    "plugins": {
        "actions": {
            "leave": own.BookLeave,
            "seats": own.AddSeats,
            "password": own.ResetPassword,
            "app": own.GetApp,
        }
    }
}
SHOP = {"plugins": {"actions": {"wrap": own.GiftWrap}, "lookups": {"warranty": own.Warranty}}}


@pytest.fixture(autouse=True)
def nothing_made():
    MADE.clear()


@pytest.fixture
async def office(desk, taught):
    await desk.teach(OFFICE, taught)
    return desk


@pytest.fixture
async def shop(desk, taught):
    await desk.teach(SHOP, taught, shop=True)
    return desk


async def test_dates_are_read_shown_in_full_and_corrected(office):
    chat, year = office.chat(), 2044
    offer = await chat.say(f"book my leave from 3 March {year} to 7 March {year}")
    assert "Thursday, March 3, 2044 to Monday, March 7, 2044" in offer.shown
    assert "to Tuesday, March 8" in (await chat.say("make it the 8th")).shown
    assert "first day" in (await chat.say("no, the week after")).shown
    await chat.say("yes")
    assert MADE == []
    await chat.request(f"10-15 March {year}")
    assert MADE == [{"start": "2044-03-10", "end": "2044-03-15"}]


@pytest.mark.parametrize("platforms", ["slack+slack", "teams+teams"])
async def test_tomorrow_is_the_persons_own_and_else_the_teams(desk, taught):
    # These two zones are never on the same day.
    hers, teams = "Pacific/Kiritimati", "Pacific/Pago_Pago"
    app = desk.customers.app
    app.members[ANA] = replace(app.members[ANA], zone=hers)
    app.members["UBEN"] = replace(app.members["UBEN"], zone="Middle Earth")
    await desk.teach(OFFICE | {"hours": {"zone": teams}}, taught)
    for user, zone in ((ANA, hers), ("UBEN", teams)):
        chat, now = desk.customers.conversation(user), desk.clock.now().astimezone(ZoneInfo(zone))
        await chat.request("book my leave for tomorrow, just the one day")
        assert MADE[-1] == dict.fromkeys(("start", "end"), str(now.date() + timedelta(days=1)))


async def test_an_opposite_or_another_persons_request_goes_to_staff(office):
    for text in ("please remove 5 seats", "reset Tom's password", "how much are extra seats?"):
        reply = await office.chat().say(text)
        assert "passed this to a colleague" in reply.shown, text
    assert (len(office.cards()), MADE) == (3, [])


@pytest.mark.parametrize(
    ("asking", "correction", "reply"),
    [
        ("add 5 more seats", "hmm, double that", "How many seats"),
        ("add 5 more seats", "no, remove them", "passed this to a colleague"),
        ("add 5 more seats", "hold off, I'll ask finance", "won't go ahead"),
        ("please reset my password", "oh it's for Tom", "passed this to a colleague"),
    ],
)
async def test_a_yes_never_confirms_an_offer_that_has_been_corrected(
    office, asking, correction, reply
):
    chat = office.chat()
    offer = await chat.say(asking)
    assert "confirm" in offer.buttons
    assert reply in (await chat.say(correction)).shown
    await chat.post("yes")
    await office.click(ANA, offer, "confirm")
    assert MADE == []


async def test_one_more_of_the_same_is_followed(office):
    chat = office.chat()
    await chat.request("add 5 more seats")
    assert "confirm" in (await chat.say("and 2 more")).buttons


@pytest.mark.parametrize("text", ["do we have any spare seats", "remind me how many seats we have"])
async def test_asking_how_things_stand_starts_no_action(office, text):
    assert "passed this to a colleague" in (await office.chat().say(text)).shown


async def test_a_reason_that_has_been_given_is_not_asked_for(office):
    await office.chat().request("Can I get a Miro licence because my colleague's board is there")
    assert MADE == [{"app": "Miro", "reason": "my colleague's board is there", "code": None}]


async def test_an_order_is_found_by_its_number_its_item_or_from_a_list(shop):
    chat = shop.customers.conversation(direct=True)
    assert "Order 1003: Cushion" in (await chat.say("please gift wrap my order")).shown
    assert "Which paper" in (await chat.say("the rug")).shown
    assert (
        "gold paper for order 1004. This is for order 1004 (Rug)" in (await chat.say("gold")).shown
    )
    assert "order 1001" in (await chat.say("no, the lamp")).shown
    await chat.request("sorry, I meant 1003")
    assert MADE == [{"purchase": "1003", "paper": "gold"}]
    assert "Order 1001 is covered" in (await chat.say("is my desk lamp under warranty?")).shown


async def test_a_plugin_never_gets_a_strangers_order(shop):
    chat = shop.chat()
    assert "can't find order 2001" in (await chat.say("gift wrap order 2001 in red")).shown
    assert "red paper for order 1002" in (await chat.say("1002")).shown


async def test_a_model_cannot_give_a_plugin_a_strangers_order(shop, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    async with scripted_model(shop, monkeypatch) as model:
        for kind in ("wrap", "warranty"):
            model.reads(start(kind, order="2001"))
            assert "can't find order 2001" in (await shop.chat().say("that one, 2001")).shown


async def test_a_models_values_are_kept_only_where_they_fit_and_were_written(
    office, monkeypatch, tmp_path
):
    monkeypatch.chdir(tmp_path)
    async with scripted_model(office, monkeypatch) as model:
        chat = office.chat()
        model.reads(start("app", app="miro", reason="for design work", code="CC-123"))
        assert "need it for" in (await chat.say("the whiteboard one, on CC-1234")).shown
        model.reads(move("give", "app", reason="Retrospectives"))
        await chat.request("mostly retros")
        assert MADE == [{"app": "Miro", "reason": "mostly retros", "code": None}]

        model.reads(start("leave", start="2044-03-03", end="2044-03-07"))
        assert "March 7, 2044" in (await chat.say("I'm away for that first week")).shown
        model.reads(move("give", "leave", end="a bit later"))
        assert "last day" in (await chat.say("a bit later")).shown


async def test_whose_order_it_is_is_checked_again_before_the_write(shop):
    await shop.start(BATON_AUTO_APPROVE=None)
    chat = shop.chat()
    await chat.request("gift wrap order 1003 in red")
    assert "Cushion" in shop.card("approve").shown
    shop.shop.add_order("1003", "ben@example.com", "pending")
    await shop.click(SAM, shop.card("approve"), "approve")
    assert "can no longer find that order" in chat.last.shown
    assert MADE == []


async def test_an_order_field_with_no_shop_stops_the_start(desk, taught):
    with pytest.raises(SetupError, match=r"purchase of wrap is a baton\.OrderId.*BATON_ORDERS"):
        await desk.teach(SHOP, taught)


async def test_the_it_desks_own_wording_is_what_a_customer_reads(it_desk):
    reply = await it_desk.chat().say("my keyboard is broken")
    assert "a colleague in IT" in reply.shown
