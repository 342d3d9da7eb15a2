"""A policy that cannot mean what it says is named at load."""

import tomllib
from decimal import Decimal
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from tests.support.process import run_baton
from tools.actions.policy import Policy
from tools.actions.row_checks import STATES
from tools.actions.rows import NO_ROW, Facts, PolicyRow, first_match

GAP = """
[[policy.refund]]
name = "Large"
currency = "USD"
at_least = 25
decision = "needs_approval"

[[policy.refund]]
name = "Small, and delivered"
currency = "usd"
delivered = true
decision = "auto_approve"
"""


def rows(*conditions):
    return [{"name": f"R{n}", "decision": "deny", **c} for n, c in enumerate(conditions, start=1)]


def usd(**conditions):
    return {"currency": "USD", **conditions}


def test_the_default_policy_loads_silently():
    assert Policy().warnings == []
    assert Policy(**Policy().model_dump()).warnings == []


@pytest.mark.parametrize(
    ("kind", "conditions", "named"),
    [
        ("refund", [usd(over=50), usd(over=200)], 'row 2 ("R2") can never match: all that it'),
        ("refund", [usd(at_least=50), usd(over="49.99")], 'goes to row 1 ("R1") first'),
        ("cancel", [{"shipped": True}, {"shipped": False}, {}], 'row 1 ("R1") or row 2 ("R2")'),
        ("refund", [{"shipped": True}, {"delivered": True}], 'goes to row 1 ("R1") first'),
        ("refund", [{"shipped": False, "delivered": True}], "a delivered order has also shipped"),
        ("cancel", [usd(automatic_over=10)], "automatic_over counts only for refunds"),
        ("refund", [{"currency": "dollars"}], '"dollars" is not a currency'),
    ],
)
def test_a_row_that_can_never_match_is_refused_with_its_cause(kind, conditions, named):
    with pytest.raises(ValidationError) as refusal:
        Policy(**{kind: rows(*conditions)})
    assert named in refusal.value.errors()[0]["msg"]


def test_a_gap_is_named_by_its_amounts_and_states():
    [warning] = Policy(**tomllib.loads(GAP)["policy"]).warnings
    assert "under 25.00 USD where the order is not yet shipped or on its way" in warning


def test_automatic_rows_in_a_currency_with_no_daily_cap_are_warned_of():
    [warning] = Policy(refund=rows({"currency": "EUR", "decision": "auto_approve"})).warnings
    assert "daily_cap has no EUR" in warning


@pytest.mark.parametrize("command", ["run", "worker"])
async def test_a_gap_is_told_once_at_start(tmp_path, command):
    (tmp_path / "baton.toml").write_text(GAP)
    _, stopped_for_want_of_slack = await run_baton(command, folder=tmp_path)
    assert stopped_for_want_of_slack.count("policy.refund has a gap") == 1


LIMITS = st.integers(1, 2)
CONDITIONS = st.fixed_dictionaries(
    {"currency": st.just("JPY")},
    optional={
        **dict.fromkeys(["over", "at_least", "automatic_over", "older_than_days"], LIMITS),
        **dict.fromkeys(["shipped", "delivered"], st.booleans()),
    },
)
EVERY_REQUEST = [
    Facts("JPY", Decimal(amount), *state, days, Decimal(automatic))
    for amount, automatic, days, state in product(
        (1, 2, 3), (1, 2, 3), (0.5, 1.5, 2.5), STATES.values()
    )
]


@settings(max_examples=80)
@given(st.lists(CONDITIONS, min_size=1, max_size=4))
def test_the_checks_agree_with_trying_every_request(conditions):
    table = tuple(PolicyRow(**row) for row in rows(*conditions))
    reached = {first_match(table, facts) for facts in EVERY_REQUEST}
    if reached.issuperset(table):
        assert bool(Policy(refund=table).warnings) == (NO_ROW in reached)
    else:
        with pytest.raises(ValidationError, match="can never match"):
            Policy(refund=table)
