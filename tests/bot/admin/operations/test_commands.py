"""`baton stuck`, `baton retry` and `baton settle`."""

import pytest

from baton import keys
from handover.conversation.turns import TurnRunner
from handover.desk import Desk
from handover.handlers.timers import TimerHandler
from tests.bot.admin.operations.conftest import broken, refund_in_doubt
from tests.support.office import PRIYA, SAM
from tools.actions.ledger import Ledger
from tools.actions.write import Write

NOTHING = {"set_aside": [], "unknown_outcomes": []}
KIM = ("--by", "Kim Ito")


async def test_a_set_aside_event_is_listed_and_retried_but_never_taken_from_staff(
    world, operator, monkeypatch
):
    alone, held = world.chat(), world.chat()
    with monkeypatch.context() as patch:
        patch.setattr(TurnRunner, "act_on", broken)
        await alone.say("where is order 1002?")
        await held.say("where is order 1003?")
        await world.click(SAM, world.card("take_over"), "take_over")
        again = await operator.run("retry", "1001", *KIM, fails=True)
        assert "T-1001 failed again (ZeroDivisionError)" in again
    listed = (await operator.stuck())["set_aside"]
    assert {(row["id"], row["event"]) for row in listed} == {
        ("T-1001", "message"),
        ("T-1002", "message"),
    }
    table = await operator.run("stuck")
    assert "ZeroDivisionError" in table
    assert "order" not in table
    wrong = await operator.run("retry", "T-1001", "T-9", *KIM, fails=True)
    assert 'Nothing is set aside as "T-9", so nothing was retried' in wrong
    assert "--by needs" in await operator.run("retry", "T-1001", "--by", " ", fails=True)

    said = await operator.run("retry", "T-1001", "t-1002", *KIM)
    await world.settle()

    assert said.splitlines() == [
        "T-1001: retried, and handled.",
        "T-1002: retried, and handled. The conversation is with staff.",
    ]
    assert "has shipped" in alone.last.shown
    assert len(held.replies) == 1
    assert (await world.ticket("T-1002")).owner.name == "Sam Rivera"
    assert [card for card in world.cards() if "retry" in card.buttons] == []
    assert {e.by_id for e in await world.timeline() if e.kind == "retry"} == {"operator:Kim Ito"}
    assert await operator.stuck() == NOTHING
    figures = await operator.metrics()
    assert (figures["set_aside_events_total"], figures["set_aside_tickets"]) == (3, 0)


async def test_an_event_that_no_ticket_could_take_is_listed_and_retried(
    world, operator, monkeypatch
):
    chat = world.chat()
    with monkeypatch.context() as patch:
        patch.setattr(Desk, "handle", broken)
        patch.setattr(Desk, "set_aside", broken)
        await chat.say_unanswered("where is order 1002?")
        [row] = (await operator.stuck())["set_aside"]
        assert "failed again" in await operator.run("retry", row["id"], *KIM, fails=True)
        assert (await operator.metrics())["unreadable_events"] == 1

    assert "handled" in await operator.run("retry", row["id"].lower(), *KIM)
    await world.settle()

    assert "has shipped" in chat.last.shown
    assert await operator.stuck() == NOTHING


async def test_an_unknown_outcome_is_settled_in_the_operators_name_unless_a_receipt_says_otherwise(
    world, operator, monkeypatch
):
    async def never_looks_by_itself(self, ctx, tick):
        for proposal in ctx.ticket.open_proposals:
            proposal.check_at = None

    monkeypatch.setattr(TimerHandler, "tick", never_looks_by_itself)
    done, failed, receipted = [await refund_in_doubt(world, amount) for amount in (5, 6, 7)]
    rows = (await operator.stuck())["unknown_outcomes"]
    assert [row["id"] for row in rows] == [write.key for write in world.shop.writes]
    assert (await operator.metrics())["unknown_outcomes"] == 3
    assert "No unknown outcome" in await operator.run("settle", "abc", "done", *KIM, fails=True)

    assert "is settled as done" in await operator.run("settle", rows[0]["id"], "done", *KIM)
    assert "settled already" in await operator.run("settle", "T-1001", "failed", *KIM, fails=True)
    await world.stop_worker()
    assert "no worker is running" in await operator.run("settle", "T-1002", "failed", *KIM)
    await world.start_worker()
    await world.settle()
    world.mend_shop()
    await world.skip(seconds=6)  # until the breaker lets a call through
    assert "which Baton goes by" in await operator.run("settle", "T-1003", "failed", *KIM)
    await world.settle()

    assert "Kim Ito has checked that it went through" in done.last.shown
    assert "refunded" not in failed.last.shown
    assert (await world.ticket("T-1002")).latest((await world.ticket()).customer).stage == "failed"
    assert "I've refunded $7.00" in receipted.last.shown
    cards = [card for card in world.cards() if card.shown.startswith("T-")]
    assert [("by Kim Ito" in card.shown, card.buttons) for card in cards[:2]] == [(True, [])] * 2
    settled = [e for e in await world.timeline() if e.details.get("decision") == "mark_done"]
    assert [entry.by_id for entry in settled] == ["operator:Kim Ito"]
    held = await Ledger(world.redis, world.clock).entries("order:1001")
    assert sorted(str(entry.amount) for entry in held) == ["5.00 USD", "7.00 USD"]
    assert len(world.shop.writes) == 3
    assert await world.redis.exists(keys.UNKNOWN_OUTCOMES) == 0


@pytest.mark.parametrize("finished_by", ["a click", "a timer after hand-back"])
async def test_an_approval_set_aside_mid_payment_is_finished_in_its_approvers_name(
    world, monkeypatch, finished_by
):
    chat = world.chat()
    await chat.request("refund $80 on order 1001")
    card = world.card("approve")
    with monkeypatch.context() as patch:
        patch.setattr(Write, "send", broken)
        await world.submit(SAM, card, "edit", "60")
        if finished_by != "a click":
            await world.click(PRIYA, world.card("hand_back"), "hand_back")

    await (world.click(PRIYA, card, "reject") if finished_by == "a click" else world.skip(days=1))

    assert world.paid == [("1001", "60.00")]
    assert any("Sam Rivera" in r.shown and "$60.00" in r.shown for r in chat.replies)
    assert "Lowered to $60.00 and approved by Sam Rivera" in world.now(card).shown
    [paid] = [entry for entry in await world.timeline() if entry.details.get("stage") == "done"]
    assert (paid.by, paid.details["decision"]) == ("Sam Rivera", "edit")
    assert await world.redis.exists(keys.SET_ASIDE, keys.APPROVALS) == 0
