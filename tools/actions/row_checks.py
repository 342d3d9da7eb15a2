"""Finds the slips in a table of the policy: rows that can never match, and requests with no row."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from baton.money import Money
from tools.actions.rows import NO_ROW, Facts, PolicyRow, first_match

ANY_OTHER = ""  # stands for each currency that no row names
STATES = {  # of an order: whether it is shipped, and whether delivered
    "not yet shipped": (False, False),
    "on its way": (True, False),
    "delivered": (True, True),
}
EPSILON_DAYS = 1e-6


def _smallest_match(kind: str, row: PolicyRow, currency: str, state: str) -> Facts:
    """The smallest and most recent request that meets a row's conditions.

    Every condition is a lower bound, so a row that matches this also matches any larger or older.
    """
    unit = Money(amount=Decimal(0), currency=currency).smallest_unit
    smallest = unit if kind == "refund" else Decimal(0)

    def above(limit: Decimal | None) -> Decimal:
        return smallest if limit is None else (limit // unit + 1) * unit

    return Facts(
        currency,
        max(above(row.over), row.at_least or smallest),
        *STATES[state],
        days_old=(row.older_than_days or 0) + EPSILON_DAYS,
        automatic=above(row.automatic_over) if kind == "refund" else Decimal(0),
        returned=kind == "refund" and bool(row.returned),
        account=row.account or "",
        tier=row.tier or "",
    )


def unreachable(kind: str, rows: tuple[PolicyRow, ...]) -> Iterator[str]:
    names = [f'row {number} ("{row.name}")' for number, row in enumerate(rows, start=1)]
    for index, row in enumerate(rows):
        cases = [_smallest_match(kind, row, row.currency or ANY_OTHER, state) for state in STATES]
        cases += [replace(case, returned=True) for case in cases if kind == "refund"]
        winners = {rows.index(first_match(rows, case)) for case in cases if row.matches(case)}
        if index in winners:
            continue
        if winners:
            earlier = " or ".join(names[taker] for taker in sorted(winners))
            why = f"all that it covers goes to {earlier} first. Move it up, or remove it"
        elif row.delivered and row.shipped is False:
            why = "a delivered order has also shipped. Remove shipped = false"
        elif row.returned:
            why = "returned counts only for refunds. Remove it"
        else:
            why = "automatic_over counts only for refunds. Remove it"
        yield f"{names[index]} can never match: {why}"


def gaps(kind: str, rows: tuple[PolicyRow, ...]) -> Iterator[str]:
    """A currency that no row names is no gap: it is left to staff by design."""
    for currency in sorted({row.currency for row in rows if row.currency}) or [ANY_OTHER]:
        states_by_size: dict[str, list[str]] = {}
        for state in STATES:
            least = _smallest_match(kind, NO_ROW, currency, state)
            if first_match(rows, least) is NO_ROW:
                states_by_size.setdefault(_uncovered(rows, least), []).append(state)
        for size, states in states_by_size.items():
            where = f" where the order is {' or '.join(states)}" if states != [*STATES] else ""
            yield (
                f"policy.{kind} has a gap: no row covers {size}{where}. Those go to staff for "
                "approval. Add a row for them, or a last row with no conditions."
            )


def _uncovered(rows: tuple[PolicyRow, ...], least: Facts) -> str:
    """In words, how far the amount and the age can each rise before a row matches."""
    larger = replace(least, amount=Decimal("Infinity"))
    older = replace(least, days_old=float("inf"))
    limits = [
        max((row.over or Decimal(0), row.over is not None), (row.at_least or Decimal(0), False))
        for row in rows
        if row.matches(larger)
    ]
    words = f"requests in {least.currency}" if least.currency else "requests"
    if limits:
        amount, included = min(limits)
        limit = Money(amount=amount, currency=least.currency)
        words = f"requests {'up to' if included else 'under'} {limit}"
    ages = [row.older_than_days or 0 for row in rows if row.matches(older)]
    return f"{words} within {min(ages)} days" if ages else words
