"""What is read into a plugin's fields, and which messages only look like its request."""

from datetime import date

import pytest
from pydantic import Field

import baton
from baton.people import Person
from graph.dialogue.values import OpenRequest
from graph.requests.own.fields import Fields
from graph.requests.own.lookalikes import Lookalikes
from tests.tools.plugins.workplace import (
    AddSeats,
    Balance,
    BookLeave,
    GetApp,
    InviteGuest,
    RemoveSeats,
    ResetPassword,
)

WEDNESDAY = date(2027, 1, 6)
ANA = Person(id="slack:UANA", name="Ana Silva", email="ana@example.com")


def after(plugin, text, **request):
    request = OpenRequest(intent="own", **request)
    values = request.values | Fields.of(plugin).read(request, text, WEDNESDAY)
    return {name: value for name, value in values.items() if value}


def period(values):
    return "/".join(values.get(name, "").removeprefix("2027-") for name in ("start", "end"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("from 3 March 2027 to 7 March 2027", "03-03/03-07"),
        ("3-7 March", "03-03/03-07"),
        ("the 3rd to the 7th of March", "03-03/03-07"),
        ("March 3–7, 2028", "2028-03-03/2028-03-07"),
        ("March 3rd until the 7th", "03-03/03-07"),
        ("between 3 and 7 March", "03-03/03-07"),
        ("28 Feb - 2 Mar", "02-28/03-02"),
        ("30 November to 3 January", "11-30/2028-01-03"),
        ("2027-03-03, 2027-03-07", "03-03/03-07"),
        ("until 7 March, starting on the 3rd", "03-03/03-07"),
        ("3-7 March, and I need to know by Friday", "03-03/03-07"),
        ("Wednesday 3 March to Fri 5th", "03-03/03-05"),
        ("tomorrow", "01-07/"),
        ("tomorrow, just the one day", "01-07/01-07"),
        ("next Monday", "01-11/"),
        ("next Friday", "01-15/"),
        ("Friday", "01-08/"),
        ("can I have Friday off?", "01-08/01-08"),
        ("Wednesday", "01-13/"),
        ("Thursday and Friday", "01-07/01-08"),
        ("next Monday to Wednesday", "01-11/01-13"),
        ("Thursday to Friday next week", "01-14/01-15"),
        ("until Friday", "/01-08"),
        ("from 3 March, back on the 8th", "03-03/"),
        ("25/03 to 3/27", "03-25/03-27"),
        ("3月3日到7日", "03-03/03-07"),
        ("下周一到周三", "01-11/01-13"),
        ("01/02", "/"),
        ("Monday and Friday", "/"),
        ("3 or 4 March", "/"),
        ("Monday 3 March", "/"),
        ("31 February", "/"),
        ("7 March to 3 March", "/"),
        ("2 January", "/"),
        ("may I have leave, I'm on the 3rd floor", "/"),
    ],
)
def test_dates_fill_a_period_only_where_they_can_mean_one_thing(text, expected):
    assert period(after(BookLeave, text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("make it the 11th", "03-03/03-11"),
        ("actually the 1st", "03-01/03-09"),
        ("until Wednesday instead", "03-03/03-10"),
        ("until Friday instead", "03-03/03-12"),
        ("start on the 4th", "03-04/03-09"),
        ("the last day should be 5 March", "03-03/03-05"),
        ("the 5th, not the 9th", "03-03/03-05"),
        ("sorry, 10-12 March", "03-10/03-12"),
        ("from the 15th", "03-15/"),
        ("make it the 5th", "/"),
        ("make it 20 April", "/"),
        ("until 04/05", "03-03/"),
    ],
)
def test_a_correction_changes_the_date_that_it_means_or_else_keeps_neither(text, expected):
    held = {"start": "2027-03-03", "end": "2027-03-09"}
    assert period(after(BookLeave, text, values=held, subject="offered")) == expected


@pytest.mark.parametrize(
    ("text", "expected"), [("the 7th", "03-07"), ("Friday", "03-05"), ("same day", "03-03")]
)
def test_a_last_day_is_counted_from_the_first(text, expected):
    values = after(BookLeave, text, values={"start": "2027-03-03"}, missing="end")
    assert period(values) == f"03-03/{expected}"


@pytest.mark.parametrize(
    ("text", "missing", "seats"),
    [
        ("add 5 more seats", None, "5"),
        ("another 10 please", None, "10"),
        ("six full admin seats", None, "6"),
        ("2 more licences", None, "2"),
        ("one more seat", None, "1"),
        ("we have 12 seats and need 3 more", None, "3"),
        ("we have 12 seats and need more", None, None),
        ("increase our seats to 30", None, None),
        ("we need 30 seats in total", None, None),
        ("add seats for 2 more weeks", None, None),
        ("three", "seats", "3"),
        ("just one", "seats", "1"),
        ("I think 4 should do it", "seats", "4"),
        ("4 designers", "seats", "4"),
        ("2 dozen", "seats", None),
        ("3 or 4", "seats", None),
    ],
)
def test_a_number_is_the_one_that_they_ask_for_and_not_one_that_they_have(text, missing, seats):
    assert after(AddSeats, text, missing=missing).get("seats") == seats


@pytest.mark.parametrize(
    ("text", "app", "reason"),
    [
        ("Can I get Miro because I run the workshops? Thanks", "Miro", "I run the workshops"),
        ("Figma please, I need it for the audit", "Figma", "for the audit"),
        ("I need a Figma licence for the spring campaign", "Figma", "for the spring campaign"),
        ("I'm asking for a Figma licence", "Figma", None),
        ("I need Figma for a few days", "Figma", None),
        ("move me from Figma to Miro", "Miro", None),
        ("I already have Figma, and need another app", None, None),
    ],
)
def test_a_reason_is_taken_only_where_it_is_given_as_one(text, app, reason):
    values = after(GetApp, text)
    assert (values.get("app"), values.get("reason")) == (app, reason)


def is_a_lookalike(plugin, text):
    fields = Fields.of(plugin)
    like = Lookalikes(fields.examples[0], plugin.examples, [*fields.all.values()])
    return like.is_opposite(text) or like.is_for_another(text, ANA)


@pytest.mark.parametrize(
    ("plugin", "text"),
    [
        (AddSeats, "please remove 5 seats"),
        (AddSeats, "take two seats off our plan"),
        (RemoveSeats, "add 5 seats"),
        (BookLeave, "cancel my leave on Friday"),
        (BookLeave, "move my holiday to 3 March"),
        (BookLeave, "book Tom off on Friday"),
        (BookLeave, "book Friday off for Tom Baker, he asked me to"),
        (ResetPassword, "reset Tom's password"),
        (ResetPassword, "can you reset tom's password"),
        (ResetPassword, "reset my colleague's password"),
        (ResetPassword, "password reset for tom@example.com"),
        (ResetPassword, "Tom forgot his password"),
        (ResetPassword, "lock my account"),
        (GetApp, "give @Ben Okafor access to Miro"),
        (GetApp, "our new hire needs Figma"),
        (GetApp, "I no longer need Figma"),
        (Balance, "how much leave does Tom have?"),
    ],
)
def test_an_opposite_or_a_request_for_someone_else_is_not_that_request(plugin, text):
    assert is_a_lookalike(plugin, text)


@pytest.mark.parametrize(
    ("plugin", "text"),
    [
        (RemoveSeats, "please reduce our seats by 5"),
        (AddSeats, "add 2 seats for Tom and Sue"),
        (InviteGuest, "I need a badge for Tom"),
        (BookLeave, "I'd like Friday off for my sister's wedding"),
        (BookLeave, "take a week off for Christmas"),
        (BookLeave, "my flight was cancelled, book Friday off"),
        (ResetPassword, "reset the password for ana@example.com"),
        (ResetPassword, "it's my password, I'm locked out"),
        (GetApp, "my manager wants me to get Figma"),
        (GetApp, "I need a licence for Figma"),
    ],
)
def test_a_request_is_not_refused_for_what_it_only_mentions_or_what_the_plugin_is_for(plugin, text):
    assert not is_a_lookalike(plugin, text)


def storage(question, *examples):
    class AddStorage(baton.Action):
        """Add storage"""

        gigabytes: int = Field(description=question)

    AddStorage.examples = examples
    return AddStorage


@pytest.mark.parametrize(
    "plugin",
    [
        storage("How much more do you need?", "Please add 50 GB of storage", "Add 1 TB"),
        storage("How many more GB do you need?", "We are out of space"),
    ],
)
def test_a_numbers_unit_is_learnt_from_the_examples_or_the_question(plugin):
    texts = ["Please add 50 GB of storage", "we need 80 GB more", "add 20GB", "please add 2 TB"]
    assert [after(plugin, text).get("gigabytes") for text in texts] == ["50", "80", "20", None]


def test_an_increase_is_not_read_as_the_new_total():
    plugin = storage("How many GB in total?", "Set our storage to 50 GB")
    assert after(plugin, "we need 80 GB more") == {}


@pytest.mark.parametrize(
    ("question", "expected"),
    [("What do you need it for?", {}), ("Has your manager agreed?", {"note": "yes"})],
)
def test_yes_answers_only_a_question_that_it_can_answer(question, expected):
    class Ask(baton.Action):
        """Get an app"""

        examples = ("I need an app",)
        note: str = Field(description=question)

    assert after(Ask, "yes", missing="note") == expected
