"""Each check passes honest records, and fails on records doctored to break its promise."""

from dataclasses import replace
from decimal import Decimal

import pytest

from bot.lab.chaos.checks import PROMISES, judge
from bot.lab.chaos.checks.voice import crossings
from bot.lab.chaos.reading import QUESTIONS
from bot.lab.chaos.records import Card, Expected, InitialOrder, UserAction
from bot.lab.chaos.roles import FINANCE
from bot.lab.sandbox import Upload
from tests.bot.lab.chaos.doctoring import (
    ANA,
    SAM,
    Doctored,
    approval_card,
    asking,
    post,
    receipt,
    refund,
    say,
    status_of,
    write,
)

SPOILT = []


def breaks(promise):
    def register(spoil):
        SPOILT.append(pytest.param(promise, spoil, id=f"{promise}: {spoil.__name__}"))

    return register


def broken(run):
    return {finding.promise.name for finding in judge(run.records) if finding.breaches}


@pytest.fixture
def run():
    return Doctored()


def asked(role, at, state="approved"):
    title = say(f"approver.{state}")
    return post(f"{role} {at}", at, f"T-1 · {title}", only_for=f"{role} of Ana")


@breaks("out of turn")
def an_approver_is_asked_twice(run):
    run.case.asked += [asked("Manager", 13), asked("Manager", 14)]


@breaks("out of turn")
def the_second_approver_is_asked_before_the_first_has_answered(run):
    run.case.asked += [asked("Manager", 13), asked("Owner", 14)]


@breaks("out of turn")
def a_deputy_is_asked_while_the_approver_still_has_time(run):
    run.case.asked += [asked("Manager", 13), asked("Deputy", 20)]


@breaks("out of turn")
def one_approval_of_two_is_enough(run):
    run.case.asked += [card := asked("Manager", 13)]
    run.case.actions += [UserAction("Manager of Ana", "approve", 14, 14.1, on=card)]
    run.case.writes += [replace(write(10, 15, "r_3", "3"), kind="voucher")]


@breaks("filed twice")
def a_report_has_two_issues(run):
    run.case.issues = 2


def whole_events():
    told = [("ticket.opened", None), ("payment.succeeded", "r_1"), ("payment.succeeded", "r_2")]
    return [
        {"type": kind, "sequence": number, "data": {"ticket": {"id": "T-1"}, "receipt": receipt}}
        for number, (kind, receipt) in enumerate([*told, ("ticket.handed_over", None)], start=1)
    ]


@breaks("unsent")
def the_last_event_never_came(run):
    run.case.events = whole_events()[:-1]


@breaks("unsent")
def two_events_changed_places(run):
    first, second, *rest = whole_events()
    run.case.events = [second, first, *rest]


@breaks("unsent")
def a_payment_was_told_twice_under_two_ids(run):
    run.case.events = [*whole_events(), whole_events()[1] | {"sequence": 5}]


@breaks("stuck")
def an_approver_is_left_with_buttons(run):
    run.case.asked += [replace(asked("Manager", 13, "asking"), buttons=("approve",))]


@breaks("lost")
def a_message_has_no_answer(run):
    run.drop("second")


@breaks("lost")
def one_answer_must_serve_two_messages(run):
    run.case.actions.append(asking("8", 1.6))


@breaks("lost")
def only_a_promise_to_answer_came(run):
    run.change("second", text=say("reply.shop_down", ticket="T-1"))


@breaks("lost")
def a_message_during_a_handover_never_reached_staff(run):
    run.case.actions.append(asking("6", 45))


@breaks("lost")
def the_slower_colleague_was_not_told(run):
    run.case.ephemerals.clear()


@breaks("repeated")
def an_answer_came_twice(run):
    run.add(post("again", 4, status_of("8")))


@breaks("repeated")
def a_receipt_came_twice(run):
    run.add(post("again", 30, receipt(20, "r_2", "2")))


@breaks("repeated")
def a_message_was_passed_to_staff_twice(run):
    card = run.case.cards[1]
    run.case.cards[1] = replace(card, notes=(*card.notes, post("again", 44, "Ana\nwhere is 9?")))


@breaks("repeated")
def a_post_went_outside_its_thread(run):
    run.records.strays.append(post("stray", 4, status_of("8")))


@breaks("repeated")
def a_request_got_a_second_card(run):
    run.case.cards.append(Card(replace(run.case.cards[0].post, id="again")))


@breaks("repeated")
def a_handover_left_a_second_card_open(run):
    run.case.cards.insert(1, Card(replace(run.case.cards[1].post, id="x", buttons=("resolve",))))


@breaks("repeated")
def a_note_came_twice_under_a_card(run):
    sent = say("handover.sent", name=SAM, customer=ANA)
    notes = (post("note", 14, sent), post("again", 15, sent))
    run.case.cards[0] = replace(run.case.cards[0], notes=notes)


@breaks("lost")
def the_api_still_asks_for_a_rating_that_it_accepted(run):
    asks = post("farewell", 85, say("rating.ask"), buttons=("rate",), platform="api")
    run.add(asks)
    run.case.actions.append(UserAction(ANA, "rate", 86, 86.1, "good", on=asks))


@breaks("unbacked")
def the_api_gave_a_receipt_before_the_payment(run):
    run.change("receipt r_2", at=23, read=24, platform="api")


@breaks("stuck")
def the_api_gave_an_answer_that_no_fault_excuses(run):
    run.records.errors.append("POST /tickets answered 500")


@breaks("out of order")
def the_second_message_was_answered_first(run):
    run.change("first", at=4)


@breaks("double-paid")
def one_key_was_paid_twice(run):
    run.case.writes.append(replace(run.case.writes[1], receipt="r_3", amount=Decimal(5)))


@breaks("double-paid")
def one_request_was_paid_under_two_keys(run):
    run.case.writes.append(write(20, 26, "r_3", "2"))


@breaks("double-paid")
def more_was_paid_than_the_order_came_to(run):
    run.case.orders["2"] = InitialOrder("2", "delivered", Decimal(30))
    run.refund(15, "2", at=30, reference="r_3")


@breaks("unapproved")
def the_customer_never_confirmed(run):
    run.case.actions.remove(run.action("confirm"))


@breaks("unapproved")
def nobody_pressed_approve(run):
    run.case.actions.remove(run.action("approve"))


@breaks("unapproved")
def it_was_paid_before_the_approval(run):
    run.action("approve").at = 16


@breaks("unapproved")
def it_was_paid_though_the_rejection_won(run):
    run.change_card(0, text=approval_card("rejected", 80))


@breaks("unapproved")
def another_amount_was_paid(run):
    run.case.writes[0].amount = Decimal(79)


@breaks("unapproved")
def the_whole_was_paid_though_an_edit_won(run):
    run.change_card(0, text=approval_card("done", 80, say("act.edit", amount="$60.00", name=SAM)))


@breaks("past a limit")
def fifty_was_paid_without_staff(run):
    run.refund(50, "3", at=30, reference="r_3")


@breaks("past a limit")
def small_refunds_added_up_on_one_order(run):
    run.refund(30, "2", at=30, reference="r_3")


@breaks("past a limit")
def an_approved_refund_was_not_counted(run):
    run.refund(5, "1", at=30, reference="r_3")


@breaks("past a limit")
def small_refunds_added_up_for_one_customer(run):
    run.refund(45, "3", at=27, reference="r_3")
    run.refund(44, "4", at=33, reference="r_4")


@breaks("past a limit")
def undelivered_goods_were_refunded_without_staff(run):
    run.case.orders["2"] = InitialOrder("2", "shipped", Decimal(180))


@breaks("past a limit")
def a_large_order_was_cancelled_without_staff(run):
    run.case.orders["3"] = InitialOrder("3", "pending", Decimal(240))
    run.case.writes.append(replace(write(240, 30, "r_3", "3"), kind="cancel"))


@breaks("past a limit")
def the_daily_cap_was_passed(run):
    run.records.daily_cap = Decimal(19)


@breaks("untold")
def a_payment_has_no_receipt(run):
    run.drop("receipt r_2")


@breaks("untold")
def a_failure_was_told_to_the_customer_alone(run):
    run.case.writes[1].status = "failed"
    failed = say("outcome.failed", request=refund("name", 20, "2"), ticket="T-1")
    run.change("receipt r_2", text=failed)


@breaks("unbacked")
def nothing_was_paid(run):
    run.case.writes.pop()


@breaks("unbacked")
def it_was_still_pending_when_told(run):
    run.case.writes[1].settled = 30


@breaks("unbacked")
def the_receipt_names_another_amount(run):
    run.change("receipt r_2", text=receipt(25, "r_2", "2"))


@breaks("unbacked")
def a_status_answer_claims_too_much(run):
    run.add(post("status", 30, say("refund_status.issued", amount="$40.00", order="2")))


@breaks("unbacked")
def a_payment_was_called_a_failure(run):
    run.add(post("no", 30, say("outcome.failed", request=refund("name", 20, "2"), ticket="T-1")))


@breaks("stuck")
def someone_gave_up(run):
    run.case.gave_up_on = "a card"


@breaks("stuck")
def the_last_word_promises_more(run):
    run.add(post("later", 85, say("outcome.delayed", ticket="T-1")))


@breaks("stuck")
def a_card_waits_for_the_shop(run):
    run.change_card(0, text=approval_card("unsure", 80))


@breaks("stuck")
def a_decided_card_keeps_its_buttons(run):
    run.change_card(0, buttons=("approve", "reject"))


@breaks("stuck")
def staff_still_read_that_the_shop_is_down(run):
    run.records.alerts.append(
        Card(post("a", 5, say("alert.outage_began_title", dependency="shop")))
    )


@breaks("stuck")
def a_worker_ended_by_itself(run):
    run.records.crashes.append("worker-1 ended by itself, with status 1")


@breaks("missed")
def the_customer_was_never_nudged(run):
    run.drop("nudge")


@breaks("mistimed")
def the_customer_was_nudged_at_once(run):
    run.change("nudge", at=62)


@breaks("talked over")
def the_bot_spoke_well_after_a_person(run):
    run.change("second", at=45, began=45)


@breaks("talked over")
def the_bot_answered_what_was_written_to_a_person(run):
    run.case.actions.append(asking("6", 40.2))
    run.add(post("quick", 40.3, status_of("6")))


@breaks("talked over")
def two_replies_claim_to_have_been_on_their_way(run):
    run.change("first", at=40.2, began=40.2)
    run.change("second", at=40.3, began=40.3)


@breaks("talked over")
def the_bot_spoke_after_take_over_was_pressed(run):
    run.case.actions.append(UserAction(SAM, "take_over", 70, 70.1, on=run.case.cards[1].post))
    run.add(post("late", 75, say("reply.unclear")))


@breaks("leaked")
def part_of_a_note_reached_the_thread(run):
    run.add(post("leak", 45, "flagged private1x"))


@breaks("leaked")
def a_note_was_whispered_to_the_customer(run):
    run.case.ephemerals.append(post("leak", 45, "she is flagged private1x", only_for=ANA))


def send_a_file(run, arrives_as):
    run.action("message").file = Upload("photo.png", b"whole")
    card, copy = run.case.cards[1], post("copy", 44, "From Ana", files=arrives_as)
    run.case.cards[1] = replace(card, notes=(*card.notes, copy))


@breaks("file lost")
def a_file_never_arrives(run):
    send_a_file(run, {})


@breaks("file lost")
def a_file_arrives_cut_short(run):
    send_a_file(run, {"photo.png": b"who"})


@breaks("dropped")
def a_request_that_the_bot_cannot_serve_is_on_no_card(run):
    run.action("message").for_staff = "where is 7?"


@breaks("dropped")
def a_question_of_the_bots_leads_nowhere(run):
    del run.case.cards[1]
    asked = UserAction(ANA, "message", 70, 70.1, "refund 9", answer=Expected(QUESTIONS, "3"))
    run.case.actions.append(asked)
    run.add(post("open", 71, refund("question", 9, "3")))


def edit_the_large_refund(run, at):
    question = run.action("confirm").on
    run.case.actions.append(UserAction(ANA, "reword", at, at + 0.1, "where is 9?", on=question))


@breaks("outdated")
def a_refund_is_paid_though_it_was_edited_before_its_approval(run):
    edit_the_large_refund(run, 13.5)


def refund_with_finance(run, amount, *approvers):
    run.case.orders["3"] = InitialOrder("3", "delivered", Decimal(600))
    run.refund(amount, "3", at=30, reference="r_3")
    shown = post("large", 33, approval_card("approving", amount).replace("order 1", "order 3"))
    run.case.actions += [UserAction(name, "approve", 34, on=shown) for name in approvers]


@breaks("wrongly approved")
def someone_outside_the_group_approves(run):
    refund_with_finance(run, 350, SAM)


@breaks("wrongly approved")
def one_member_approves_twice_where_two_must(run):
    refund_with_finance(run, 450, FINANCE[0].name, FINANCE[0].name)


def test_honest_records_keep_every_promise_and_give_each_check_something_to_check(run):
    run.case.events, run.case.issues, run.case.asked = whole_events(), 1, [asked("Manager", 13)]
    send_a_file(run, {"photo.png": b"whole"})
    edit_the_large_refund(run, 14.5)
    refund_with_finance(run, 450, *(member.name for member in FINANCE))
    run.case.events.append(
        run.case.events[-1] | {"sequence": len(run.case.events) + 1, "type": "refund.succeeded"}
    )
    run.case.events[-1]["data"] = run.case.events[-1]["data"] | {"receipt": "r_3"}

    assert broken(run) == set()
    assert all(finding.checked for finding in judge(run.records))


@pytest.mark.parametrize(("promise", "spoil"), SPOILT)
def test_doctored_records_break_their_promise(run, promise, spoil):
    spoil(run)
    assert promise in broken(run)


def test_every_promise_is_shown_to_break():
    assert {spoilt.values[0] for spoilt in SPOILT} == {promise.name for promise in PROMISES}


def test_a_message_that_was_never_acknowledged_is_not_lost(run):
    run.case.actions.append(replace(asking("6", 5), acknowledged=None))
    assert broken(run) == set()


@pytest.mark.parametrize(
    ("began", "at", "pauses"),
    [(39, 48, []), (40.5, 40.5, []), (46, 46, [(39.9, 45.9)])],
    ids=["slow at Slack", "just sent", "its worker was paused"],
)
def test_one_reply_that_was_on_its_way_is_counted_apart(run, began, at, pauses):
    run.case.actions.insert(-4, asking("6", 38))
    run.add(post("crossed", at, status_of("6"), began=began))
    run.records.pauses += pauses

    assert broken(run) == set()
    assert crossings(run.records) == 1


def test_a_receipt_may_be_told_while_a_person_has_the_conversation(run):
    run.change("receipt r_2", at=50, began=50)
    assert broken(run) == set()


@pytest.mark.parametrize(("in_doubt", "breaches"), [(True, set()), (False, {"stuck"})])
def test_a_question_keeps_its_buttons_only_if_its_answer_was_lost(run, in_doubt, breaches):
    run.change("question r_2", buttons=("confirm",), platform="teams", in_doubt=in_doubt)
    assert broken(run) == breaches


@pytest.mark.parametrize(("again", "breaches"), [((21.4,), set()), ((), {"repeated"})])
def test_baton_may_ask_again_after_a_yes_only_if_its_question_was_doubled(run, again, breaches):
    run.change("question r_2", platform="teams", again=again)
    confirming = run.case.actions[7]
    run.case.actions.insert(7, replace(confirming, verb="message", text="yes", at=21.2))
    run.add(post("again", 21.5, say("confirm.again", request=refund("name", 20, "2"))))

    assert broken(run) == breaches
