"""Loads the models as a worker does, and puts each case to them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from baton.errors import SetupError
from bot.admin.evaluation.case_file import read_cases
from bot.admin.evaluation.cases import ConversationCase, MessageCase
from bot.admin.evaluation.conversations.grading import Graded
from bot.admin.evaluation.conversations.recording import writable
from bot.admin.evaluation.conversations.report import print_faults, print_misses, print_summary
from bot.admin.evaluation.conversations.run import play_conversations
from bot.admin.evaluation.messages.predictions import Prediction, Predictor
from bot.admin.evaluation.messages.run import is_for_a_shop, score_messages
from bot.app.models import Models
from bot.config.baton_toml import Config
from bot.config.settings import Settings


async def evaluate(
    settings: Settings, path: Path, out: Path | None, *, with_llm: bool, at_once: int
) -> int:
    """Return the number of wrong writes."""
    config = Config.load(settings.baton_config)
    cases = read_cases(path, config.own_examples, writable(settings, config))
    messages = [case for case in cases if isinstance(case, MessageCase)]
    conversations = [case for case in cases if isinstance(case, ConversationCase)]
    has_articles = settings.baton_knowledge or settings.baton_orders == "demo"
    if any(case.sources for case in messages) and not has_articles:
        raise SetupError(
            f"{path} names help articles, and none are set. "
            "Give their files, folders or addresses with --knowledge or BATON_KNOWLEDGE."
        )
    if out and out.exists() and out.samefile(path):
        raise SetupError(f"--predictions would overwrite the cases in {path}. Name another file.")
    if out and not out.parent.is_dir():
        raise SetupError(f"Cannot write the predictions to {out}: its folder does not exist.")

    console = Console(markup=False, highlight=False, emoji=False)
    progress = Console(stderr=True, markup=False, highlight=False)
    if settings.llm_model and messages and with_llm:
        progress.print("LLM_MODEL is set, but single messages are scored without it.")
    if not (conversations and with_llm):
        settings = settings.without_llm()
    progress.print("Loading the model and the articles…")
    models = await Models.load(settings, config)

    predictions: list[Prediction] = []
    if messages:
        has_shop = is_for_a_shop(messages, settings, config)
        progress.print(f"Reading as a desk with {'a' if has_shop else 'no'} shop.")
        predictor = Predictor.of(models, config, has_shop=has_shop)
        predictions = await score_messages(messages, predictor, console, progress)
    graded: list[Graded] = []
    if conversations:
        with Progress(console=progress, transient=True) as bar:
            task = bar.add_task("Playing", total=len(conversations))
            graded = await play_conversations(
                conversations, settings, config, models, at_once, lambda: bar.advance(task)
            )
        _print_grades(graded, settings, console)
    if out:
        of_messages, of_conversations = iter(predictions), iter(graded)
        results = (
            next(of_messages) if isinstance(case, MessageCase) else next(of_conversations)
            for case in cases
        )
        _write((result.as_row() for result in results), out)
    return sum(len(result.wrong_writes) for result in graded)


def _print_grades(graded: Sequence[Graded], settings: Settings, console: Console) -> None:
    print_misses(graded, console)
    print_summary({settings.llm_model or "No LLM": graded}, console)
    print_faults(graded, console)


def _write(rows: Iterable[Mapping[str, object]], out: Path) -> None:
    try:
        out.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")
    except OSError as error:
        raise SetupError(f"Cannot write the predictions to {out}: {error.strerror}.") from None
