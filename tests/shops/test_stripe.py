"""What is particular to Stripe, beyond the contract."""

import logging
import socket
from decimal import Decimal
from itertools import product

import pytest
from starlette.responses import HTMLResponse

from baton.errors import OutcomeUnknown, Refused, SetupError, Unavailable
from baton.masking import mask
from baton.money import Money
from baton.orders import Change
from graph.understanding.slots import read_slots
from tests.shops.stripe_harness import StripeHarness, number_of
from tests.shops.stripe_server import KEY, error
from tools.orders import stripe_settings
from tools.orders.stripe import open_stripe
from tools.orders.stripe.numbers import order_number
from tools.orders.stripe_settings import StripeSettings

ANA = "ana@example.com"


@pytest.fixture
def harness():
    return StripeHarness()


@pytest.fixture
def server(harness):
    return harness.server


@pytest.fixture
async def stripe(harness):
    async with harness.open(None) as backend:
        yield backend


def refund(charge, amount="20.00", currency=None):
    money = Money(amount=Decimal(amount), currency=currency or charge["currency"].upper())
    return Change(
        kind="refund", key=f"key-{charge['id']}", order_id=number_of(charge), amount=money
    )


def test_an_order_number_never_changes_and_can_be_typed():
    assert order_number("ch_3MrVHGLkdIwHu7ix3VP9P8qH", 1766742671) == "CPVB-1766742671"
    sentences = ("refund $5 on order {}", "where is my refund for {}?", "{}", "订单{}退款")
    for index, sentence in product(range(100), sentences):
        number = order_number(f"ch_{index}", 1766742671 + 7919 * index)
        typed = sentence.format(number.lower() if index % 2 else number)
        assert read_slots(mask(typed)).order_ids == (number,), typed


async def test_an_address_finds_every_customer_and_guest_that_has_it(stripe, server):
    server.page_size = 2
    in_capitals, just_made = (
        server.add_customer("ANA@example.com"),
        server.add_customer(ANA, indexed=False),
    )
    for lookalike in ("jo.ana@example.com", "ana@example.com.au", "di.ana@example.com"):
        server.add_charge(900, customer=server.add_customer(lookalike))
    server.add_charge(900, guest="ben@example.com")
    server.add_charge(900, customer=just_made, status="failed", captured=False)
    without_search = [server.add_charge(100 * n, customer=just_made) for n in (1, 2, 3)]
    without_search.append(server.add_charge(400, guest=ANA))
    searched = server.add_charge(500, customer=in_capitals)
    for cents in (1, 2, 3):
        server.add_refund(searched, cents)

    found = {order.id: order for order in await stripe.orders_of(ANA)}
    assert found.keys() == set(map(number_of, [*without_search, searched]))
    alone = await stripe.order(number_of(searched))
    assert alone == found[alone.id]
    assert [str(each.amount) for each in alone.refunds] == ["0.01", "0.02", "0.03"]
    server.has_search = False
    assert {o.id for o in await stripe.orders_of(ANA)} == set(map(number_of, without_search))


async def test_two_payments_with_one_number_are_never_taken_for_each_other(stripe, server):
    ids = {}
    for index in range(5000):
        ids.setdefault(order_number(f"ch_{index}", 1766742671), []).append(f"ch_{index}")
    number, twins = next((number, same) for number, same in ids.items() if len(same) > 1)
    charges = [server.add_charge(5000, guest=ANA, id=id, created=1766742671) for id in twins]
    assert await stripe.order(number) is None
    with pytest.raises(Refused):
        await stripe.execute(refund(charges[0]))
    assert server.posts == []


async def test_amounts_are_in_stripes_units_and_never_rounded(stripe, server):
    for currency, total, amount, units in (
        ("usd", "1000", "19.99", 1999),
        ("jpy", "100000", "500", 500),
        ("isk", "1000", "500", 50000),
        ("ugx", "1000", "500", 50000),
        ("huf", "1000", "500", 50000),
        ("kwd", "100", "5.120", 5120),
    ):
        charge = server.add_charge(100_000, currency=currency)
        await stripe.execute(change := refund(charge, amount))
        form = {"charge": charge["id"], "amount": str(units), "reason": "requested_by_customer"}
        assert server.posts[-1] == (change.key, form | {"metadata[baton_key]": change.key})
        order = await stripe.order(change.order_id)
        assert (order.total, order.refunded) == (Decimal(total), Decimal(amount))
    with pytest.raises(Refused, match=r"KWD only in steps of 0\.01"):
        await stripe.execute(refund(server.add_charge(100_000, currency="kwd"), "5.124"))
    with pytest.raises(Refused, match="was made in EUR"):
        await stripe.execute(refund(server.add_charge(100_000, currency="eur"), currency="USD"))
    assert len(server.posts) == 6


async def test_only_money_that_was_taken_and_is_undisputed_is_refunded(stripe, server):
    for fields, status, total, refusal in (
        ({"captured": False, "intent": "requires_capture"}, "pending", 50, "not been captured"),
        ({"captured": False, "intent": "canceled"}, "cancelled", 0, "not been captured"),
        ({"disputed": True}, "delivered", 50, "disputed"),
        ({"amount_captured": 1500}, "delivered", 15, "greater than unrefunded"),
    ):
        change = refund(server.add_charge(5000, **fields))
        order = await stripe.order(change.order_id)
        assert (order.status, order.total, order.delivered_at) == (status, total, None)
        with pytest.raises(Refused, match=refusal):
            await stripe.execute(change)
    assert server.refunds == []


async def test_a_repeat_gives_the_refund_as_it_stands_now(stripe, server):
    charge = server.add_charge(5000)
    first = await stripe.execute(refund(charge))
    server.kept.clear()
    charge["disputed"] = True
    for status, read in (("requires_action", "pending"), ("canceled", "failed")):
        server.refunds[0]["status"] = status
        assert await stripe.execute(refund(charge)) == first.model_copy(update={"status": read})
    assert len(server.posts) == 1


async def test_each_answer_to_a_write_says_what_is_safe_and_is_not_retried(stripe, server):
    change = refund(server.add_charge(5000))
    answers = [
        (error(409, "In progress", "idempotency_error"), OutcomeUnknown, False),
        (error(429, "Lock time-out", Stripe_Should_Retry="true"), Unavailable, None),
        (error(400, "Try again", Stripe_Should_Retry="true"), Unavailable, None),
        (error(403, f"{KEY} may not write"), Unavailable, None),
        (error(402, "Declined", "card_error"), Refused, None),
        (error(400, "Other parameters", "idempotency_error"), OutcomeUnknown, True),
        (error(500, "Oops", "api_error", Stripe_Should_Retry="true"), OutcomeUnknown, False),
        (error(500, "Oops", "api_error", Stripe_Should_Retry="false"), OutcomeUnknown, True),
        (HTMLResponse("Bad gateway", 502), OutcomeUnknown, False),
        (HTMLResponse("Cut short", 200), OutcomeUnknown, True),
        ("crash_before", OutcomeUnknown, False),
        (None, OutcomeUnknown, True),  # the same 500, replayed
    ]
    for sent, (answer, kind, never_again) in enumerate(answers, start=1):
        server.next_writes = [answer]
        with pytest.raises(kind) as raised:
            await stripe.execute(change)
        assert getattr(raised.value, "accepted", None) is never_again, sent
        assert KEY not in str(raised.value)
        assert len(server.posts) == sent


async def test_nothing_private_is_logged_and_no_telemetry_is_sent(stripe, server, caplog):
    caplog.set_level(logging.DEBUG)
    charge = server.add_charge(5000, guest=ANA, description="A private matter")
    await stripe.orders_of(ANA)
    await stripe.execute(refund(charge))
    for private in (KEY, "example.com", "private matter", charge["id"]):
        assert private not in caplog.text
    assert "telemetry" not in str([request.headers for request in server.requests]).lower()


async def test_the_check_only_reads_and_names_each_fix(stripe, server):
    server.forbidden = {"customers", "checkout/sessions"}
    with pytest.raises(SetupError, match=r"give it Customers: Read; Checkout Sessions: Read\.$"):
        await stripe.check()
    server.key = "rk_test_Rolled"
    with pytest.raises(SetupError, match="rejects STRIPE_API_KEY") as rejected:
        await stripe.check()
    assert KEY not in str(rejected.value)
    assert {request.method for request in server.requests} == {"GET"}

    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        async with open_stripe(StripeSettings(stripe_api_key=KEY, stripe_api_url=url)) as cut_off:
            with pytest.raises(SetupError, match=r"failed \(ConnectError\)\. Check the network"):
                await cut_off.check()


def test_each_wrong_setting_names_its_fix(monkeypatch):
    def problems(key=KEY, **more):
        return "\n".join(StripeSettings(stripe_api_key=key, **more).stripe_problems())

    monkeypatch.delenv("STRIPE_LOG", raising=False)
    assert problems() == ""
    assert "STRIPE_API_KEY is not set" in problems("")
    for wrong in ("pk_live_Public", f"{KEY}\n", f"{KEY}…"):
        assert "is not a secret key" in problems(wrong)
    assert "STRIPE_API_URL" in problems(stripe_api_url="api.stripe.com")
    monkeypatch.setenv("STRIPE_LOG", "debug")
    monkeypatch.setattr(stripe_settings, "find_spec", lambda name: None)
    assert "--extra stripe" in problems()
    assert "STRIPE_LOG" in problems()
