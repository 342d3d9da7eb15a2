"""Measure intents and answers: python benchmarks/understanding.py DATA_FOLDER [--misses]

The folder holds intents-*.jsonl, help-articles.jsonl and help-questions.jsonl.
"""

import argparse
import asyncio
import json
import statistics
import time
from pathlib import Path
from typing import Any

from graph.understanding import CONFIDENT, Interpreter
from tools.embeddings import Embedder
from tools.knowledge import Knowledge

LEFT_ALONE = {"question", "smalltalk", "out_of_scope", "complaint"}


def read_cases(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line]


def share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes) / max(len(outcomes), 1):.0%} ({sum(outcomes)}/{len(outcomes)})"


async def measure_intents(interpreter: Interpreter, path: Path, *, show_misses: bool) -> None:
    requests: list[bool] = []
    others: list[bool] = []
    handovers: list[bool] = []
    seconds = []
    for case in read_cases(path):
        started = time.perf_counter()
        understood = await interpreter.understand(case["text"])
        seconds.append(time.perf_counter() - started)
        acted_on = understood.intent if understood.confidence >= CONFIDENT else None
        if "question" in case["intents"]:
            others.append(right := acted_on is None or acted_on in LEFT_ALONE)
        else:
            requests.append(right := acted_on in case["intents"])
        handovers.append(understood.sentiment == "angry" or understood.priority == "urgent")
        if show_misses and not right:
            print(
                f"  {case['intents'][0]} read as {understood.intent} "
                f"{understood.confidence:.2f}: {case['text']!r}"
            )
    print(
        f"{path.stem}: requests recognised {share(requests)}, others left alone {share(others)}, "
        f"angry or urgent {share(handovers)}, median {statistics.median(seconds) * 1000:.0f} ms"
    )


async def measure_answers(knowledge: Knowledge, path: Path) -> None:
    cases = read_cases(path)
    first: list[bool] = []
    given: list[bool] = []
    for case in cases:
        if case["sources"]:
            [best] = await knowledge.search(case["text"], limit=1)
            first.append(best.article_id in case["sources"])
        if answer := await knowledge.answer(case["text"]):
            given.append(answer.article_id in case["sources"])
    print(
        f"{path.stem}: right article first {share(first)}, "
        f"answered {len(given)} of {len(cases)}, of which right {share(given)}"
    )


async def measure(folder: Path, embedder: Embedder, *, show_misses: bool) -> None:
    interpreter = Interpreter.load(embedder)
    accuracy = interpreter.classifier.leave_one_out_accuracy
    print(f"{interpreter.version}: own examples, each left out in turn, {accuracy:.0%}")
    for path in intent_sets(folder):
        await measure_intents(interpreter, path, show_misses=show_misses)
    knowledge = Knowledge.load(folder / "help-articles.jsonl", embedder)
    await measure_answers(knowledge, folder / "help-questions.jsonl")


def intent_sets(folder: Path) -> list[Path]:
    return sorted(folder.glob("intents-*.jsonl"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--misses", action="store_true", help="print each misread message")
    arguments = parser.parse_args()
    asyncio.run(measure(arguments.folder, Embedder.load(), show_misses=arguments.misses))
