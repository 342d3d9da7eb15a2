"""The timers' checks pass honest records of each timer, and fail on doctored ones."""

from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest

from bot.lab.chaos.checks import judge
from bot.lab.chaos.checks.timers import overtaken
from bot.lab.chaos.reading import HANDED_OVER, NEWS, QUESTIONS, URGENT_WORD
from bot.lab.chaos.records import Card, Conversation, Expected, Records, UserAction
from bot.lab.chaos.roles import LEAD
from bot.lab.chaos.timing import Timers
from tests.bot.lab.chaos.doctoring import (
    ANA,
    PRIYA,
    SAM,
    approval_card,
    asking,
    post,
    refund,
    say,
    status_of,
)

TIMERS = Timers(deadline=16, quiet_owner=20, nudge=20, close=20, confirmation=40)
ON_T1 = {"ticket": "T-1", "name": ANA, "date": date(2026, 1, 1)}
NUDGE, WELCOME = say("idle.nudge", **ON_T1), say("reply.thanks")
REQUEST = refund("name", 80)


class Timeline:
    """One thread and at most one card. Each post's id is its place in the story."""

    def __init__(self, until):
        self.actions, self.thread, self.notes, self.poor_ratings = [], [], [], []
        self.card, self.until = None, until

    def does(self, by, verb, at, text="", **more):
        self.actions.append(UserAction(by, verb, at, at + 0.1, text, **more))

    def replies(self, at):
        signed = Expected(("handover.signature",))
        self.does(SAM, "reply_command", at, "Which lamp?", answer=signed)
        self.thread.append(post("reply", at + 1, say("handover.signature", name=SAM)))
        self.notes.append(post("sent", at + 1, say("handover.sent", name=SAM, customer=ANA)))

    def hands_over(self, words="a person"):
        self.does(ANA, "message", 0, words, answer=Expected(HANDED_OVER))
        self.thread.append(post("passed", 1, say("handed_over.asked", ticket="T-1")))
        self.shows_handover("waiting")

    def shows_handover(self, state, footer="", changed=0):
        title = f"T-1 · {say(f'handover_title.{state}', name=PRIYA)}\n{footer}"
        buttons = () if state == "resolve" else ("resolve",)
        self.card = post("card", 1, title, buttons=buttons, changed=changed)

    def asks_to_confirm(self, words="refund"):
        self.does(ANA, "message", 0, words, answer=Expected(QUESTIONS))
        self.thread.append(post("question", 1, refund("question", 80)))

    def confirms(self, at):
        self.does(ANA, "confirm", at, on=self.thread[0], answer=Expected(NEWS))
        asked = say("outcome.approving", request=REQUEST, ticket="T-1")
        self.thread.append(post("asked", at + 1, asked))

    def alarms(self, kind, warned, breached):
        blanks = ON_T1 | {"priority": "high", "deadline": say(f"deadline.{kind}")}
        self.notes += [
            post("warning", warned, say("deadline.near", **blanks)),
            post("breach", breached, f"@{LEAD.name}\n{say('deadline.breached', **blanks)}"),
        ]

    def drop(self, *ids):
        for posts in (self.thread, self.notes, self.poor_ratings):
            posts[:] = [each for each in posts if each.id not in ids]

    def change(self, id, **changes):
        posts, position = self._find(id)
        posts[position] = replace(posts[position], **changes)

    def again(self, id, at):
        posts, position = self._find(id)
        posts.append(replace(posts[position], id="again", at=at))

    def records(self, copies=1):
        def in_order(posts):
            return sorted(posts, key=lambda each: each.at)

        case = Conversation(1, "doctored", ANA, {}, in_order(self.actions), [in_order(self.thread)])
        case.cards = [Card(self.card, tuple(in_order(self.notes)))] if self.card else []
        case.poor_ratings = self.poor_ratings
        return Records([case] * copies, Decimal(0), TIMERS, self.until)

    def _find(self, id):
        lists = (self.thread, self.notes, self.poor_ratings)
        [found] = [(posts, n) for posts in lists for n, p in enumerate(posts) if p.id == id]
        return found


def first_response():
    story = Timeline(until=30)
    story.hands_over(f"a person {URGENT_WORD}")
    story.alarms("first_response", 9, 17)
    return story


def approval():
    story = Timeline(until=30)
    story.asks_to_confirm(f"refund {URGENT_WORD}")
    story.confirms(2)
    story.card = post("card", 3, approval_card("approving", 80), buttons=("approve",))
    story.alarms("approval", 11, 19)
    return story


def quiet_owner():
    story = Timeline(until=30)
    story.hands_over()
    story.does(PRIYA, "take_over", 2, on=story.card)
    story.notes += [
        post("taken", 3, say("handover.how_to_reply", name=PRIYA)),
        post("released", 23, say("handover.owner_quiet", ticket="T-1", name=PRIYA)),
    ]
    return story


def idle():
    story = Timeline(until=30)
    story.actions.append(asking("7", 0))
    story.thread += [post("answer", 1, status_of("7")), post("nudge", 21, NUDGE)]
    return story


def closed():
    story = Timeline(until=50)
    story.hands_over()
    story.replies(2)
    story.thread.append(post("nudge", 23, NUDGE, closed=True, changed=43))
    story.notes.append(post("nudged", 23, say("handover.nudged", **ON_T1)))
    story.shows_handover("resolve", say("act.resolve_alone"), changed=43)
    return story


def unconfirmed():
    story = Timeline(until=50)
    story.asks_to_confirm()
    story.thread += [
        post("reminder", 21, say("confirm.reminder", request=REQUEST)),
        post("expiry", 41, say("outcome.expired_unconfirmed", request=REQUEST)),
    ]
    return story


def rated():
    story = idle()
    story.drop("nudge")
    farewell = post("farewell", 3, f"{WELCOME}\n{say('rating.given', score='Poor')}")
    story.does(ANA, "message", 2, "thanks", answer=Expected(("reply.thanks",)))
    story.does(ANA, "rate", 4, "poor", on=farewell, answer=Expected(("rating.sorry",)))
    story.does(ANA, "message", 6, "thank you", answer=Expected(("reply.thanks",)))
    story.thread += [farewell, post("sorry", 5, say("rating.sorry")), post("more", 7, WELCOME)]
    story.poor_ratings.append(post("poor", 5, say("poor_rating.text", name=ANA, resolver=SAM)))
    return story


def broken(records):
    return {finding.promise.name for finding in judge(records) if finding.breaches}


HONEST = (first_response, approval, quiet_owner, idle, closed, unconfirmed, rated)
# Each timer's post, and a moment just before it was due.
FIRINGS = [
    (first_response, "warning", 7.9),
    (first_response, "breach", 15.9),
    (approval, "warning", 9.9),
    (approval, "breach", 17.9),
    (quiet_owner, "released", 21.9),
    (idle, "nudge", 19.9),
    (closed, "nudge", 21.9),
    (closed, "nudged", 19.9),
    (unconfirmed, "reminder", 19.9),
    (unconfirmed, "expiry", 39.9),
    (rated, "poor", 3.9),
]
SPOILT = []


def breaks(promise, honest):
    def register(spoil):
        SPOILT.append(pytest.param(promise, honest, spoil, id=f"{promise}: {spoil.__name__}"))

    return register


@breaks("missed", first_response)
def a_late_response_was_not_escalated(story):
    story.drop("breach")


@breaks("missed", approval)
def a_late_decision_was_not_escalated(story):
    story.drop("breach")


@breaks("missed", approval)
def the_escalation_alerted_nobody(story):
    story.change("breach", text=story.notes[-1].text.partition("\n")[2])


@breaks("missed", first_response)
def no_warning_came_in_its_time(story):
    story.drop("warning", "breach")
    story.until = 14


@breaks("missed", quiet_owner)
def a_quiet_owner_kept_the_conversation(story):
    story.drop("released")
    story.shows_handover("take_over")


@breaks("missed", idle)
def nobody_was_nudged(story):
    story.drop("nudge")


@breaks("missed", closed)
def a_nudged_ticket_stayed_open(story):
    story.change("nudge", closed=False)


@breaks("missed", closed)
def the_card_of_a_closed_ticket_stayed_open(story):
    story.shows_handover("take_over")


@breaks("missed", unconfirmed)
def a_question_never_expired(story):
    story.drop("expiry")


@breaks("missed", rated)
def a_resolution_asked_for_no_rating(story):
    story.change("farewell", text=WELCOME)


@breaks("missed", rated)
def staff_were_not_told_of_a_poor_rating(story):
    story.drop("poor")


@breaks("mistimed", first_response)
def the_reply_was_stored_in_time_and_dealt_with_late(story):
    story.replies(15)
    story.change("sent", at=18)


@breaks("mistimed", first_response)
def the_escalation_followed_the_reply(story):
    story.replies(16)
    story.change("breach", at=18)


@breaks("mistimed", first_response)
def the_warning_followed_the_escalation(story):
    story.change("warning", at=18)


@breaks("mistimed", first_response)
def a_ticket_with_hours_to_go_was_escalated(story):
    story.actions[0].text = "a person"


@breaks("mistimed", approval)
def it_had_been_approved_in_time(story):
    story.does(SAM, "approve", 12, on=story.card)


@breaks("mistimed", approval)
def the_escalation_followed_the_decision(story):
    story.card = replace(story.card, text=approval_card("done", 80), buttons=(), changed=18.5)


@breaks("mistimed", quiet_owner)
def the_owner_had_not_been_quiet(story):
    story.does(PRIYA, "note", 10, "looking")


@breaks("mistimed", quiet_owner)
def the_customer_was_not_waiting(story):
    story.replies(5)


@breaks("mistimed", idle)
def the_customer_had_written_since(story):
    story.actions.append(asking("8", 19))


@breaks("mistimed", idle)
def the_nudge_followed_a_fresh_answer(story):
    story.actions.append(asking("8", 20.2))
    story.thread.append(post("fresh", 20.6, status_of("8")))


@breaks("mistimed", approval)
def a_customer_who_waits_for_staff_was_nudged(story):
    story.thread.append(post("nudge", 25, NUDGE))


@breaks("mistimed", rated)
def a_resolved_ticket_was_nudged(story):
    story.thread.append(post("nudge", 29, NUDGE))


@breaks("mistimed", closed)
def it_closed_early(story):
    story.change("nudge", changed=41.9)


@breaks("mistimed", closed)
def its_card_closed_early(story):
    story.card = replace(story.card, changed=41.9)


@breaks("mistimed", closed)
def it_closed_unannounced(story):
    story.drop("nudge", "nudged")


@breaks("mistimed", idle)
def it_closed_though_the_nudge_was_answered(story):
    story.change("nudge", closed=True, changed=60)
    story.actions.append(asking("8", 30))


@breaks("mistimed", unconfirmed)
def it_expired_though_it_was_confirmed_in_time(story):
    story.does(ANA, "confirm", 39, on=story.thread[0])


@breaks("mistimed", unconfirmed)
def the_reminder_followed_the_confirmation(story):
    story.drop("expiry")
    story.confirms(20.5)
    story.change("reminder", at=22)


@breaks("mistimed", rated)
def one_resolution_asked_for_two_ratings(story):
    story.change("more", text=f"{WELCOME} {say('rating.ask')}")


@breaks("mistimed", rated)
def a_good_rating_was_reported_as_poor(story):
    story.actions[2].text = "good"


@pytest.mark.parametrize("honest", HONEST)
def test_honest_records_keep_every_promise_and_give_both_checks_something_to_check(honest):
    records = honest().records()

    assert broken(records) == set()
    assert {"missed", "mistimed"} <= {f.promise.name for f in judge(records) if f.checked}


@pytest.mark.parametrize(("promise", "honest", "spoil"), SPOILT)
def test_doctored_records_break_their_promise(promise, honest, spoil):
    spoil(story := honest())
    assert promise in broken(story.records())


@pytest.mark.parametrize(("honest", "id", "too_soon"), FIRINGS)
def test_a_timer_that_fires_early_is_mistimed(honest, id, too_soon):
    (story := honest()).change(id, at=too_soon)
    assert "mistimed" in broken(story.records())


@pytest.mark.parametrize(("honest", "id"), [firing[:2] for firing in FIRINGS])
def test_a_timer_that_fires_twice_is_mistimed(honest, id):
    (story := honest()).again(id, at=100)
    assert "mistimed" in broken(story.records())


def test_a_reply_stops_a_timer_unless_it_was_never_delivered_and_the_ticket_does_not_wait():
    (story := first_response()).replies(15)
    story.change("sent", at=18)
    assert "mistimed" in broken(story.records())

    story.actions[-1].may_be_found_late = True
    assert broken(story.records()) == set()


def test_a_timer_that_is_not_yet_due_is_not_missed():
    (story := idle()).drop("nudge")
    story.until = 20

    assert broken(story.records()) == set()


def test_an_owner_to_whom_a_closed_issue_returns_a_ticket_may_go_quiet_again():
    (story := quiet_owner()).again("released", at=45)
    story.notes.append(post("returned", 24, say("issue.has_draft", ticket="T-1")))
    assert "mistimed" not in broken(story.records())

    story.again("released", at=70)
    assert "mistimed" in broken(story.records())


def test_a_customer_who_answers_a_nudge_may_be_nudged_again():
    (story := idle()).actions.append(asking("8", 22))
    story.thread += [post("fresh", 23, status_of("8")), post("second nudge", 43, NUDGE)]

    assert broken(story.records()) == set()


@pytest.mark.parametrize(("honest", "id"), [(approval, "warning"), (unconfirmed, "reminder")])
def test_a_warning_that_a_stop_overtook_is_counted_apart_unless_none_ever_comes(honest, id):
    (story := honest()).drop(id)

    assert (broken(story.records()), overtaken(story.records())) == (set(), 1)
    assert broken(story.records(copies=5)) == {"missed"}


def test_a_yes_that_comes_after_the_expiry_is_answered_as_a_stray_one():
    story = unconfirmed()
    story.does(ANA, "message", 42, "yes", on=story.thread[0], answer=Expected(NEWS))
    assert broken(story.records()) == {"lost"}

    story.thread.append(post("stray", 43, say("reply.stray_yes")))
    assert broken(story.records()) == set()


def test_the_bot_may_speak_once_an_idle_handover_has_closed_and_not_before():
    (story := closed()).actions.append(asking("8", 44))
    story.thread.append(post("answer", 45, status_of("8")))
    assert broken(story.records()) == set()

    story.change("nudge", closed=False)
    assert "talked over" in broken(story.records())
