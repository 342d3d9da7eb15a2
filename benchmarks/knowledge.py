"""Time a large help centre: python -m benchmarks.knowledge [--articles N] [--cold]

The articles are shuffled sentences of the sample help centre, some 2,400 characters each, with
made-up product names for a vocabulary of a real size. Without --cold their vectors are random,
which spares the first embedding and changes neither a start nor a search.
"""

import argparse
import asyncio
import logging
import random
import re
import resource
import statistics
import string
import tempfile
from collections.abc import Callable
from contextlib import nullcontext
from importlib.resources import files
from pathlib import Path
from time import perf_counter
from unittest.mock import patch

import numpy as np
from platformdirs import user_cache_path

from bot.app.logs import set_up_logs
from tools.knowledge import Knowledge
from tools.knowledge.collection import Collection, read_articles
from tools.knowledge.sources.files import Files
from tools.language.embeddings import Embedder
from tools.language.minilm import DIMENSIONS, MiniLM, Vectors

SAMPLE_HELP = Path(str(files("tools") / "sample_help"))


def write_articles(folder: Path, count: int) -> list[str]:
    """Write the articles, and return a question about each."""
    pick = random.Random(1)
    sections = [s for a in read_articles(SAMPLE_HELP) for s in a.sections if s.heading.isascii()]
    sentences = [s for x in sections for p in x.paragraphs for s in re.split(r"(?<=\.) ", p)]
    names = ["".join(pick.choices(string.ascii_lowercase, k=7)) for _ in range(4 * count)]
    questions = []
    for number in range(count):
        parts = [f"# The {names[number]} range"]
        for section in pick.sample(sections, 4):
            told = " ".join(pick.sample(sentences, 6))
            parts += [f"## {section.heading}", f"For {pick.choice(names)}: {told}"]
        (folder / f"{number}.md").write_text("\n\n".join(parts), encoding="utf-8")
        questions.append(f"I have a {names[number]}. {parts[1].removeprefix('## ')}")
    return questions


def random_vector(model: MiniLM, text: str) -> Vectors:
    row = np.random.default_rng().standard_normal(DIMENSIONS, dtype=np.float32)
    return row / np.linalg.norm(row)


async def time_search(knowledge: Knowledge, question: str) -> float:
    started = perf_counter()
    await knowledge.answer(question)
    return (perf_counter() - started) * 1000


def spread(times: list[float]) -> str:
    slow = statistics.quantiles(times, n=20)[-1]
    return f"median {statistics.median(times):.0f} ms, 95% under {slow:.0f} ms"


async def time_searches_until(
    is_done: Callable[[], bool], knowledge: Knowledge, questions: list[str]
) -> str:
    started, times = perf_counter(), list[float]()
    while not is_done() or len(times) < 2:
        times.append(await time_search(knowledge, random.choice(questions)))
        await asyncio.sleep(0.1)
    return f"{perf_counter() - started:.1f} s; search meanwhile: {spread(times)}"


def timed_start(name: str, folder: Path, embedder: Embedder) -> Knowledge:
    started = perf_counter()
    knowledge = Knowledge.open(Collection([Files(folder)]), embedder, at_once=True)
    print(f"{name}: {perf_counter() - started:.1f} s{', by words' * knowledge.by_words}")
    return knowledge


async def first_start(folder: Path, embedder: Embedder, questions: list[str]) -> None:
    knowledge = timed_start("first start", folder, embedder)
    async with knowledge.kept_fresh(None, web_seconds=3600):
        took = await time_searches_until(lambda: not knowledge.by_words, knowledge, questions)
    print("until the full index:", took)


async def measure(scratch: Path, count: int, *, cold: bool) -> None:
    set_up_logs(logging.WARNING)
    Embedder.load()  # Fetches the model.
    (scratch / "models").symlink_to(user_cache_path("baton") / "models")
    (folder := scratch / "help").mkdir()
    questions = write_articles(folder, count)
    with nullcontext() if cold else patch.object(MiniLM, "__call__", random_vector):
        await first_start(folder, Embedder.load(cache_dir=scratch), questions)

    knowledge = timed_start("warm start", folder, Embedder.load(cache_dir=scratch))
    print("search:", spread([await time_search(knowledge, q) for q in questions[:200]]))

    (folder / "new.md").write_text("# Gift wrap\n\nWe wrap gifts for $4.", encoding="utf-8")
    async with knowledge.kept_fresh(None, web_seconds=3600, files_seconds=1):
        took = await time_searches_until(
            lambda: "new" in knowledge.article_ids, knowledge, questions
        )
    print("picking up an edit:", took)
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MiB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=5000)
    parser.add_argument("--cold", action="store_true", help="embed the articles for real")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(measure(Path(scratch), arguments.articles, cold=arguments.cold))
