"""Second turns at the desks of `benchmarks/desks/`, which have articles beside their requests."""

import pytest

from tests.support.cases import misses


def writes(kind, **fields):
    return {"writes": [{"kind": kind, **fields}]}


CASES = {
    "software": [
        (
            ["add 3 seats", "hang on, make it 9, the interns too", "yes"],
            writes("add_seats", seats=9),
        ),
        (["upgrade us to business", "oof. no, not right now"], {"not_told": ["Which plan"]}),
        (
            ["Seats: 20 now. Need 25 total. Please add the difference.", "5", "yes"],
            writes("add_seats", seats=5) | {"not_told": ["20 more"]},
        ),
        (["add 12 seats", "no no stop, they are only viewers, don't add anything"], {}),
        (["API usage this month?", "And seat count?"], {"told": ["17 of 20"]}),
        (
            ["Please add 8 editor seats and upgrade us to Business.", "yes", "yes"],
            {"writes": [{"kind": "add_seats", "seats": 8}, {"kind": "change_plan"}]},
        ),
        (["do we have any spare seats"], {"told": ["17 of 20"]}),
        (["how much would we save by paying yearly?"], {"told": ["18%"]}),
        (
            ["resend invoice INV-20999", "sorry, typo, I meant INV-20733", "yes"],
            writes("resend_invoice", invoice="INV-20733"),
        ),
        (["take our seats from 20 to 26", "yes"], writes("add_seats", seats=6)),
        (["please add one editor licence", "yes"], writes("add_seats", seats=1)),
        (
            ["add 4 seats", "make it 7, 3 more have signed", "yes that one"],
            writes("add_seats", seats=7),
        ),
        (
            ["Please resend INV-20417 and INV-20733", "yes", "yes to that too"],
            {
                "writes": [
                    {"kind": "resend_invoice", "invoice": "INV-20417"},
                    {"kind": "resend_invoice", "invoice": "INV-20733"},
                ]
            },
        ),
        (
            ["how do I check a webhook's signature?", "that's what I do, they don't match"],
            {"staff": "yes"},
        ),
        (["Thank you all for your patience with me."], {}),
    ],
    "workplace": [
        (
            ["a Tableau licence please, for building sales charts", "yes"],
            writes("request_license", app="Tableau"),
        ),
        (
            ["I need a software licence", "Jira", "To look up who owns each bug", "yes"],
            writes("request_license", app="Jira"),
        ),
        (
            ["book 7 to 10 June 2027 off", "Oh, Sam is away then. Please don't book it."],
            {"not_told": ["first day"]},
        ),
        (
            [
                "book 7 to 10 June 2027 off",
                "the flight back is on Friday, make the last day 11 June",
                "yes",
            ],
            writes("book_time_off", first_day="2027-06-07", last_day="2027-06-11"),
        ),
        (
            ["book 7 to 10 June 2027 off", "oh wait, the Friday too, so until 11 June", "yes"],
            writes("book_time_off", first_day="2027-06-07", last_day="2027-06-11"),
        ),
        (
            ["pls put me down as off from 12 April 2027 to 15 April 2027", "yes"],
            writes("book_time_off", first_day="2027-04-12", last_day="2027-04-15"),
        ),
        (
            [
                "book 8 to 12 March 2027 off",
                "sorry, last day 11 March. I present on the Friday",
                "yes",
            ],
            writes("book_time_off", first_day="2027-03-08", last_day="2027-03-11"),
        ),
        (
            ["what's my vacation balance, and how much of it rolls over?"],
            {"told": ["17.5", "5 unused"]},
        ),
        (["could I get a software licence?", "none of those, Blender"], {"staff": "yes"}),
        (["please set up my new hire Ada with a Figma license"], {"staff": "yes"}),
    ],
}


@pytest.mark.parametrize("name", CASES)
async def test_a_teams_requests_are_told_from_its_articles_and_corrected(name, models, tmp_path):
    assert await misses(name, CASES[name], models, tmp_path) == []
