"""With no LLM, a clause that asks for something more is served, or else reaches staff."""

import pytest

from tests.support.cases import misses

STAFF, NO_STAFF = {"staff": "yes"}, {"staff": "no"}
SHIPPED = {"told": ["has shipped"]}


def writes(kind):
    return {"writes": [{"kind": kind}]}


CASES = {
    "shop": [
        (["where is 1002, send me a catalogue too"], SHIPPED | STAFF),
        (["Where is order 1002? Can it be engraved?"], SHIPPED | STAFF),
        (["Has 1002 shipped? I'd like a certificate of origin for it"], SHIPPED | STAFF),
        (["Where is order 1002? I need another throw"], STAFF),
        (["where's my order?", "1002. And I need a customs declaration"], SHIPPED | STAFF),
        (["what are your opening hours? please send me a catalogue"], STAFF),
        (["cancel 1003 and add my loyalty points", "yes"], writes("cancel") | STAFF),
        (["cancel 1003", "yes, and send me a catalogue", "yes"], writes("cancel") | STAFF),
        (["cancel 1003", "never mind. Please send me a catalogue"], STAFF),
        (["My lamp arrived broken. Please send me a catalogue"], STAFF),
        (
            ["My lamp arrived broken. Can you help?", "refund both", "yes"],
            writes("refund") | NO_STAFF,
        ),
        (["订单1002到哪了？我还需要一份报关单"], {"told": ["已发货"]} | STAFF),
        (
            ["Cancel 1003 and unsubscribe me from your newsletter", "yes"],
            writes("cancel") | {"told": ["unsubscribe link"]} | NO_STAFF,
        ),
        (["Where is my order 1002? I need the throw by Friday."], SHIPPED | NO_STAFF),
        (["Where is 1002? I need it for a wedding. Can you look into it?"], SHIPPED | NO_STAFF),
        (["I ordered 1003 by mistake. Can you scrap it?", "yes"], writes("cancel") | NO_STAFF),
        (["I want a stronger bulb in my lamp. What's the highest wattage it takes?"], NO_STAFF),
        (["Do gift cards expire? I also need a gift box for my sister"], STAFF),
        (["How do I clean a lampshade? Send me a spare lampshade ring too"], STAFF),
        (["How long is the warranty? And I'd like a signed warranty certificate"], STAFF),
        (["How do I wash a throw? I want to dry it too"], NO_STAFF),
        (["订单1002到哪了？请尽快处理"], NO_STAFF),
    ],
    "software": [
        (["Add 3 seats. I need a W-9 form by Friday", "yes"], writes("add_seats") | STAFF),
        (["We need 5 more seats and a training session", "yes"], writes("add_seats") | STAFF),
        (
            ["resend invoice INV-20733, and can you put our VAT number on it", "yes"],
            writes("resend_invoice") | STAFF,
        ),
        (["How much of the API have we used? Please whitelist our IP"], STAFF),
        (["Upgrade us to Business, we need SSO", "yes"], writes("change_plan") | NO_STAFF),
        (["We're a school, any chance of a kinder price?"], NO_STAFF),
        (["What plan are we on? I need to tell finance."], NO_STAFF),
    ],
    "workplace": [
        (["How many days of leave do I have left? I need a parking permit by Friday"], STAFF),
        (["Which laptop do I have? Send me a privacy filter for it"], STAFF),
        (["What's the wifi password? I need a locker too"], {"told": ["Harlow-Guest"]} | STAFF),
        (["VPN keeps disconnecting. I need a new monitor too"], STAFF),
        (["thanks, send me a headset"], STAFF),
        (["What's the wifi password? I need a wifi extender as well"], STAFF),
        (["What's the wifi password? Please also order a guest chair"], STAFF),
        (["VPN keeps disconnecting. I need it for a client demo"], NO_STAFF),
        (["What's the wifi password? I need to get my phone online"], NO_STAFF),
        (["How many days of leave do I have left? I want to book a holiday.", "no"], NO_STAFF),
    ],
}


@pytest.mark.parametrize("desk", CASES)
async def test_no_clause_is_passed_over_and_a_reason_is_no_request(desk, models, tmp_path):
    assert await misses(desk, CASES[desk], models, tmp_path) == []
