"""An own action that pays out, and a back end of the team's own."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest
from pydantic import Field

import baton
from tests.support.office import PRIYA, SAM

made = []


@pytest.fixture(autouse=True)
def nothing_made():
    made.clear()


class Credit(baton.Action):
    """Get account credit"""

    examples = ("Please credit my account", "Can I have a goodwill credit?", "Add $10 of credit")
    described_as = "{amount} of credit"
    when_done = "I've added {amount}."
    currency = "USD"

    amount: Decimal = Field(gt=0, description="How much?")

    async def policy(self, customer):
        return baton.Ruling(decision="auto_approve", row="Any")

    async def execute(self, customer, key):
        made.append(self.amount)
        return baton.Receipt(id="C-1", status="succeeded")


class Payments(baton.Backend):
    can = frozenset({"refund"})

    async def order(self, order_id):
        return next((o for o in await self.orders_of("") if o.id == order_id), None)

    async def orders_of(self, email):
        paid = {"status": "delivered", "currency": "USD", "total": 30, "refunded": 0}
        owners = {"7001": "ana@example.com", "7002": "ben@example.com"}
        now = datetime.now(UTC)
        return [baton.Order(id=id, email=by, placed_at=now, **paid) for id, by in owners.items()]

    async def execute(self, change):
        made.append(change)
        raise OSError

    async def look_up(self, change):
        return baton.Receipt(id="P-1", status="succeeded") if change in made else None


async def test_an_own_payment_counts_against_the_daily_cap_and_staff_can_lower_it(desk, taught):
    config = {
        "plugins": {"actions": {"credit": Credit}},
        "policy": {"daily_cap": {"USD": 50}},
        "wording": {"credit": {"when_done": "Credited: {amount}."}},
    }
    await desk.teach(config, taught)
    chat = desk.chat()
    assert "in USD" in (await chat.say("credit my account with €30")).shown
    assert "Credited: $30.00." in (await chat.request("$30")).shown
    await chat.request("please credit my account with $40")
    card = desk.card("edit")
    assert "daily cap" in card.shown
    await desk.submit(SAM, card, "edit", "12.50")
    assert "Credited: $12.50." in chat.last.shown
    assert made == [30, Decimal("12.50")]


async def test_a_smaller_credit_does_not_get_round_a_rejection(desk, taught, monkeypatch):
    async def up_to_50(self, customer):
        return baton.Ruling(
            decision="needs_approval" if self.amount > 50 else "auto_approve", row=""
        )

    monkeypatch.setattr(Credit, "policy", up_to_50)
    await desk.teach({"plugins": {"actions": {"credit": Credit}}}, taught)
    await desk.chat().request("please credit my account with $80")
    first = desk.card("reject")
    await desk.chat().request("please credit my account with $40")
    assert "Another like it is waiting" in desk.card("reject").shown
    await desk.click(SAM, desk.card("reject"), "reject")
    await desk.click(SAM, first, "reject")

    await desk.chat().request("please credit my account with $45")
    assert "Staff rejected an earlier request like this" in desk.card("reject").shown
    assert made == []

    await desk.click(SAM, desk.card("reject"), "reject")
    await desk.skip(days=31)
    await desk.chat().request("please credit my account with $10")
    assert made == [10]


async def test_an_own_back_end_is_guarded_like_any_and_offers_only_what_it_can_do(desk, taught):
    await desk.teach({"plugins": {"backend": Payments}}, taught)
    chat = desk.chat()
    assert "I can arrange a refund and answer" in (await chat.say("hi")).shown
    assert "is for $30.00" in (await chat.say("where is my order?")).shown
    assert "can't find order 7002" in (await chat.say("refund order 7002")).shown
    assert "Your reference is P-1" in (await chat.request("refund $10 on order 7001")).shown
    assert "I can't do that myself" in (await chat.say("cancel order 7001")).shown
    assert [(change.kind, str(change.amount)) for change in made] == [("refund", "10.00 USD")]


async def test_an_own_back_ends_refund_is_watched_for_as_long_as_it_says(desk, taught, monkeypatch):
    async def sent_back(self, change):
        return baton.Receipt(id="P-1", status="failed")

    monkeypatch.setattr(Payments, "refunds_can_fail_for_days", 10)
    await desk.teach({"plugins": {"backend": Payments}}, taught)
    chat = desk.chat()
    assert "Your reference is P-1" in (await chat.request("refund $10 on order 7001")).shown

    monkeypatch.setattr(Payments, "look_up", sent_back)
    await desk.skip(days=2)

    assert any("has failed after all" in reply.shown for reply in chat.replies)


async def test_splitting_an_own_payment_does_not_avoid_an_approver_group(desk, taught):
    leads = {"name": "Leads", "currency": "USD", "over": 100, "members": "priya@example.com"}
    config = {"plugins": {"actions": {"credit": Credit}}, "approvals": {"groups": [leads]}}
    await desk.teach(config | {"policy": {"daily_cap": {"USD": 1}}}, taught)

    async def approved_by_sam():
        await desk.chat().request("please credit my account with $90")
        card = desk.card("approve")
        shown = card.shown
        await desk.click(SAM, card, "approve")
        return shown

    await approved_by_sam()
    assert "Also paid or requested in 30 days\n$90.00" in await approved_by_sam()
    assert made == [90]
    assert "is for Leads to decide" in desk.whispers(SAM)[0]

    await desk.click(PRIYA, desk.card("approve"), "approve")
    await desk.skip(days=31)
    await approved_by_sam()
    assert made == [90, 90, 90]
