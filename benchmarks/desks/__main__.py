"""Plays the conversations of three invented desks, and prints one table of their grades.

    python -m benchmarks.desks [SET] [--show] [--no-llm] [--at-once N]

A set is a file of that name in each desk's folder. It exits with 1 on a wrong change.
"""

import argparse
import asyncio
import logging
from pathlib import Path

from rich.console import Console

from bot.admin.evaluation.case_file import read_cases
from bot.admin.evaluation.cases import ConversationCase
from bot.admin.evaluation.conversations.grading import Graded
from bot.admin.evaluation.conversations.recording import writable
from bot.admin.evaluation.conversations.report import print_faults, print_misses, print_summary
from bot.admin.evaluation.conversations.run import play_conversations
from bot.app.logs import set_up_logs
from bot.app.models import Models
from bot.cli.running import exit_on_setup_error
from bot.config.baton_toml import Config
from bot.config.settings import LLM_SETTINGS, Settings

HERE = Path(__file__).parent
DESKS = ("shop", "software", "workplace")
SETS = sorted({file.stem for desk in DESKS for file in (HERE / desk).glob("*.jsonl")})


def desk_of(desk: str) -> tuple[Settings, Config]:
    if desk == "shop":  # it is the sample shop, with the sample articles
        return Settings.model_construct(baton_orders="demo"), Config()
    settings = Settings.model_construct(baton_knowledge=str(HERE / desk / "help"))
    return settings, Config.load(HERE / desk / "baton.toml")


async def play(desk: str, name: str, *, with_llm: bool, at_once: int) -> list[Graded]:
    """Of the user's own settings, only those for the models count."""
    folder, own, (settings, config) = HERE / desk, Settings.load(), desk_of(desk)
    kept = {"baton_model_dir", *(LLM_SETTINGS if with_llm else ())}
    settings = settings.model_copy(update=own.model_dump(include=kept))
    tables = Config.load(own.baton_config)
    config = config.model_copy(update={"llm": tables.llm, "budget": tables.budget})
    read = read_cases(folder / f"{name}.jsonl", writable=writable(settings, config))
    cases = [case for case in read if isinstance(case, ConversationCase)]
    models = await Models.load(settings, config)
    return await play_conversations(cases, settings, config, models, at_once)


async def main(given: argparse.Namespace) -> int:
    options = {"with_llm": not given.no_llm, "at_once": given.at_once}
    graded = {desk: await play(desk, given.set, **options) for desk in DESKS}
    everything = [result for results in graded.values() for result in results]
    console = Console(markup=False, highlight=False, emoji=False)
    if given.show:
        print_misses(everything, console)
    print_summary(graded | {"all": everything}, console)
    print_faults(everything, console)
    return int(any(result.wrong_writes for result in everything))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("set", nargs="?", choices=SETS, default="tuning")
    parser.add_argument("--show", action="store_true", help="print the transcripts of the misses")
    parser.add_argument("--no-llm", action="store_true", help="play without LLM_MODEL")
    parser.add_argument("--at-once", type=int, default=8, choices=range(1, 201), metavar="N")
    set_up_logs(logging.WARNING)
    with exit_on_setup_error():
        raise SystemExit(asyncio.run(main(parser.parse_args())))
