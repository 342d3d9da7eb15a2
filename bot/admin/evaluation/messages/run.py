"""Puts each single message to the local model, and prints the scores."""

import statistics
from collections.abc import Sequence
from time import perf_counter

from rich.console import Console
from rich.progress import track

from bot.admin.evaluation.cases import MessageCase
from bot.admin.evaluation.messages.predictions import Prediction, Predictor
from bot.admin.evaluation.messages.report import print_report
from bot.config.baton_toml import Config
from bot.config.settings import Settings
from graph.requests.registry import built_in, is_specific


def is_for_a_shop(cases: Sequence[MessageCase], settings: Settings, config: Config) -> bool:
    """A shop's messages can be scored before the shop is connected, or without its secrets."""
    if config.has_shop(settings):
        return True
    if not (settings.baton_knowledge or config.own_examples):  # nothing says what desk this is
        return True
    of_a_shop = {name for name, kind in built_in().items() if kind.needs_shop}
    requests = (set(filter(is_specific, case.intents or ())) for case in cases)
    return any(accepted and accepted <= of_a_shop for accepted in requests)


async def score_messages(
    cases: Sequence[MessageCase], predictor: Predictor, console: Console, progress: Console
) -> list[Prediction]:
    predictions, seconds = [], []
    for case in track(cases, "Reading", console=progress, transient=True):
        started = perf_counter()
        predictions.append(await predictor.predict(case.text, case.history))
        seconds.append(perf_counter() - started)
    console.print(f"Cases: {len(cases)}. Median time: {statistics.median(seconds) * 1000:.0f} ms.")
    named = {source for case in cases for source in case.sources or ()}
    if unknown := named - predictor.knowledge.article_ids:
        console.print(f"No article has these ids: {', '.join(sorted(unknown)[:10])}")
    print_report(list(zip(cases, predictions, strict=True)), console)
    return predictions
