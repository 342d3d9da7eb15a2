"""Score saved answers beside the sample shop's articles: python -m benchmarks.answers.saved

Each question goes through the conversation graph with no LLM. All the answers are saved at once.
"""

import asyncio
import json
import logging
import tomllib
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.admin.evaluation.messages.predictions import Predictor
from bot.app.logs import set_up_logs
from bot.app.models import Models
from bot.config.baton_toml import Config
from bot.config.settings import Settings
from bot.runtime.store.connection import connect
from bot.runtime.store.private_redis import private_redis
from tools.knowledge import Knowledge
from tools.knowledge.saved.answer import SavedAnswer, saved_id
from tools.knowledge.saved.library import KnowledgeWithSaved
from tools.knowledge.saved.store import SavedAnswers, saving

SETS = tomllib.loads(Path(__file__).with_name("saved_questions.toml").read_text(encoding="utf-8"))
ARTICLES_QUESTIONS = Path(__file__).parent / "questions" / "shop.jsonl"


async def main() -> None:
    models = await Models.load(Settings(_env_file=None, baton_orders="demo"), Config())
    with TemporaryDirectory() as folder:
        async with private_redis(Path(folder)) as url, connect(url) as redis:
            for case in (case for cases in SETS.values() for case in cases):
                for command in saving(_as_saved(case["question"], case["answer"])):
                    await redis.execute_command(*command)  # type: ignore[no-untyped-call]
            both = KnowledgeWithSaved(models.knowledge, SavedAnswers(redis), models.embedder)
            await _score(Predictor.of(replace(models, knowledge=both), Config(), has_shop=True))
            await _count_displaced(models.knowledge, both)


def _as_saved(question: str, text: str) -> SavedAnswer:
    now = datetime.now(UTC)
    return SavedAnswer(id=question, questions=(question,), text=text, ticket="", by="", at=now)


async def _score(predictor: Predictor) -> None:
    async def sent(question: str) -> str | None:
        predicted = await predictor.predict(question)
        return saved_id(predicted.sources[0]) if predicted.answered else None

    for name, cases in SETS.items():
        own = {c["question"]: await sent(c["question"]) == c["question"] for c in cases}
        same = {q: await sent(q) == c["question"] for c in cases for q in c["same"]}
        other = {q: await sent(q) is None for c in cases for q in c["other"]}
        for what, right in (("As saved", own), ("Reworded", same), ("Neighbouring", other)):
            print(f"{name}: {what}: {sum(right.values())} of {len(right)} right")
            print("".join(f"    {q}\n" for q, is_right in right.items() if not is_right), end="")


async def _count_displaced(articles: Knowledge, both: Knowledge) -> None:
    answered = 0
    for case in map(json.loads, ARTICLES_QUESTIONS.read_text(encoding="utf-8").splitlines()):
        before = None if "history" in case else await articles.answer(case["text"])
        if before and any(words in before.text for words in case.get("told", ())):
            answered += 1
            if (after := await both.answer(case["text"])) != before:
                print(f"Displaced: {case['text']} -> {after and after.title}")
    print(f"An article rightly answered {answered} questions before the answers were saved.")


if __name__ == "__main__":
    set_up_logs(logging.WARNING)
    asyncio.run(main())
