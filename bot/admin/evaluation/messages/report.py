"""The scores, the confusions and the worst misses."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rich.console import Console
from rich.table import Table

from baton.text import storable
from baton.wording import clip
from bot.admin.evaluation.cases import MessageCase
from bot.admin.evaluation.messages.predictions import Prediction
from graph.requests.registry import is_specific
from handover.reports.words import printable

Results = Sequence[tuple[MessageCase, Prediction]]
MOST_ROWS = 10


def scores(results: Results) -> dict[str, list[bool]]:
    """Each measure's outcome in each case that it applies to."""
    labelled = [(case.intents, got.intent) for case, got in results if case.intents]
    asked = [(case.sources, got) for case, got in results if case.sources is not None]
    measures = {
        "Requests recognised": [got in wanted for wanted, got in labelled if _is_request(wanted)],
        "Other messages left alone": [
            got in wanted or not is_specific(got)
            for wanted, got in labelled
            if not _is_request(wanted)
        ],
        "Right article first": [_is_first(got, right) for right, got in asked if right],
        "Questions answered": [got.answered for _, got in asked],
        "Answers that are right": [_is_first(got, right) for right, got in asked if got.answered],
    }
    return {name: outcomes for name, outcomes in measures.items() if outcomes}


def print_report(results: Results, console: Console) -> None:
    shares = [
        (name, f"{sum(outcomes) / len(outcomes):.1%}", f"{sum(outcomes)} of {len(outcomes)}")
        for name, outcomes in scores(results).items()
    ]
    _print(console, "Scores", ("Measure", "Score", "Cases"), shares)

    misread = [(c, got) for c, got in results if c.intents and got.intent not in c.intents]
    confusions = Counter((c.intents[0], _reading(got)) for c, got in misread if c.intents)
    rows = [(*pair, str(count)) for pair, count in confusions.most_common()]
    _print(console, "Confusions", ("Expected", "Read as", "Cases"), rows)

    # Acting on the wrong request is worse than missing one, and worse the surer it was.
    misread.sort(key=lambda miss: (is_specific(miss[1].intent), miss[1].confidence), reverse=True)
    misses = [
        (clip(c.text, 120), c.intents[0], f"{_reading(got)} {got.confidence:.2f}")
        for c, got in misread
        if c.intents
    ]
    _print(console, "Worst misread messages", ("Message", "Expected", "Read as"), misses)
    columns = ("Question", "Expected", "First", "Sent")
    _print(console, "Worst article misses", columns, _article_misses(results))


def _article_misses(results: Results) -> Iterator[tuple[str, ...]]:
    for case, got in sorted(results, key=lambda result: not result[1].answered):
        if case.sources is None or not (case.sources or got.answered):
            continue
        if not (got.answered and _is_first(got, case.sources)):
            expected, sent = ", ".join(case.sources) or "none", "yes" if got.answered else "no"
            yield clip(case.text, 120), expected, "".join(got.sources[:1]), sent


def _print(
    console: Console, title: str, columns: Sequence[str], rows: Iterable[Sequence[str]]
) -> None:
    if not (rows := list(rows)):
        return
    more = f" ({MOST_ROWS} of {len(rows)})" if len(rows) > MOST_ROWS else ""
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows[:MOST_ROWS]:
        table.add_row(*(printable(storable(cell)) for cell in row))
    console.print(f"\n{title}{more}", style="bold")
    console.print(table)


def _is_request(accepted: Sequence[str]) -> bool:
    return "question" not in accepted and any(is_specific(intent) for intent in accepted)


def _is_first(got: Prediction, right: Sequence[str]) -> bool:
    return bool(got.sources) and got.sources[0] in right


def _reading(got: Prediction) -> str:
    return got.intent if got.is_sure else "unsure"
