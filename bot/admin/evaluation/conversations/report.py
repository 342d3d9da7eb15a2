"""The transcripts of the misses, and a table of the grades."""

from collections import Counter
from collections.abc import Mapping, Sequence

from rich.console import Console
from rich.table import Column, Table

from baton.text import storable
from bot.admin.evaluation.conversations.grading import GRADES, Graded
from handover.reports.words import printable

MARKS = {"customer": "> {}", "bot": "  {}", "skipped": "  (not sent: {})", "desk": "  ({})"}


def print_misses(results: Sequence[Graded], console: Console) -> None:
    for result in results:
        if result.grade != "right":
            console.print(f"{result.case.id}: {result.grade}", style="bold", end="")
            lines = [f" ({'; '.join(result.reasons)})"]
            for speaker, text in result.outcome.transcript:
                lines.append(MARKS[speaker].format(" / ".join(filter(None, text.splitlines()))))
            console.print(printable(storable("\n  ".join(lines))), end="\n\n", soft_wrap=True)


def print_summary(columns: Mapping[str, Sequence[Graded]], console: Console) -> None:
    figures = [_figures(results) for results in columns.values()]
    headings = (Column(name, justify="right") for name in columns)
    table = Table("", *headings, box=None, pad_edge=False)
    for measure in figures[0]:
        table.add_row(measure, *(each[measure] for each in figures))
    console.print(table)


def print_faults(results: Sequence[Graded], console: Console) -> None:
    """With these, the grades say little about the desk as it would be when all is well."""
    outcomes = [result.outcome for result in results]
    if failed := sum(outcome.failed_model_calls for outcome in outcomes):
        console.print(
            f"Calls to the LLM that failed: {failed}. The local model stood in. Check it with "
            "`baton doctor`, lower --at-once, or raise timeout_seconds under [llm] in baton.toml."
        )
    for cause, count in Counter(c for outcome in outcomes for c in outcome.faults).most_common():
        console.print(f"A fault in {count} of {len(results)}: {cause}")


def _figures(results: Sequence[Graded]) -> dict[str, str]:
    grades = Counter(result.grade for result in results)
    outcomes = [result.outcome for result in results]
    calls, turns = sum(o.model_calls for o in outcomes), sum(o.turns for o in outcomes)
    return {
        "Conversations": str(len(results)),
        **{g.capitalize(): f"{grades[g]} ({grades[g] / len(results):.0%})" for g in GRADES},
        "Wrong changes": str(sum(len(result.wrong_writes) for result in results)),
        "Reached staff only after a wait": str(sum(o.was_queued_late for o in outcomes)),
        "Model calls a turn": f"{calls / turns:.2f}",
    }
