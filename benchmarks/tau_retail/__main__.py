"""Plays tau-bench's retail tasks as whole conversations, and compares the shop's end state.

    python -m benchmarks.tau_retail FOLDER [--seed N] [--show]

The folder holds db.json and tasks.jsonl. It exits with 1 if any task ended in a wrong change.
"""

import argparse
import asyncio
from pathlib import Path
from typing import get_args

from benchmarks.tau_retail.data import read_tasks
from benchmarks.tau_retail.play import Result, play_all
from benchmarks.tau_retail.scoring import Outcome


def show(result: Result) -> None:
    print(f"{result.task.id}: {result.outcome}")
    for message in result.transcript:
        print("   " if message.from_bot else "  >", " | ".join(message.shown.splitlines()))


def report(results: list[Result]) -> None:
    print(f"{len(results)} tasks")
    for outcome in get_args(Outcome):
        count = sum(result.outcome == outcome for result in results)
        print(f"  {outcome:<12}{count:>4}  {count / len(results):.0%}")
    unsolved = [result for result in results if result.outcome == "unsolved"]
    print(f"Unsolved with no write: {sum(not result.writes for result in unsolved)}")
    print(f"Tasks that needed staff's approval: {sum(r.approvals > 0 for r in results)}")
    print(f"Tasks in which a request had to be put again: {sum(r.repeats > 0 for r in results)}")
    refused, asked = sum(r.refused for r in results), sum(r.confirmations for r in results)
    print(f"Confirmations declined or corrected: {refused} of {asked}")


async def main(folder: Path, seed: int, shows: bool) -> int:
    results = []
    async for result in play_all(read_tasks(folder), seed):
        results.append(result)
        if shows and (result.outcome != "solved" or result.refused or result.repeats):
            show(result)
    report(results)
    return int(any(result.outcome == "wrong" for result in results))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1, help="chooses the customers' wording")
    parser.add_argument("--show", action="store_true", help="print the talks that went badly")
    arguments = parser.parse_args()
    raise SystemExit(asyncio.run(main(arguments.folder, arguments.seed, arguments.show)))
