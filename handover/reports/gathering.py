"""Reads what a report is made from."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable

from redis.asyncio import Redis

from baton import keys
from handover.model.ticket import STATUSES
from handover.reports.options import ReportOptions
from handover.reports.period import Period
from handover.reports.report import Report, Unanswered
from handover.reports.tally import Tally
from handover.reports.topics import UnansweredQuestion, topics
from handover.storage.figures import Tracking, figures
from handover.storage.store import TicketStore
from tools.knowledge.saved.answer import SavedAnswer
from tools.knowledge.saved.index import SavedIndex
from tools.knowledge.saved.store import SavedAnswers
from tools.language.embeddings import Embedder
from tools.language.minilm import Vectors

QUESTIONS_GROUPED = 2000  # the latest; grouping compares every pair


async def gather(
    redis: Redis,
    period: Period,
    options: ReportOptions,
    load_embedder: Callable[[], Embedder],
    tracking: Tracking = iter,
) -> Report:
    tally = Tally(period)
    async for page in figures(redis, period.since, period.until, tracking):
        for figure in page:
            tally.add(figure)
    questions = await _questions(redis, list(tally.unanswered)[-QUESTIONS_GROUPED:])
    saved = await SavedAnswers(redis).all()
    gaps, meanings = await _gaps(questions, saved, load_embedder) if questions else ([], [])
    unanswered = Unanswered(
        questions=len(tally.unanswered),
        grouped=len(questions),
        now_answered=len(questions) - len(gaps),
        topics=await asyncio.to_thread(topics, gaps, meanings),
    )
    open_now = {
        str(status): await redis.zcard(keys.with_status(status))
        for status in STATUSES
        if status != "resolved"
    }
    return await asyncio.to_thread(tally.report, options, unanswered, saved, open_now)


async def _gaps(
    questions: list[UnansweredQuestion],
    saved: list[SavedAnswer],
    load_embedder: Callable[[], Embedder],
) -> tuple[list[UnansweredQuestion], list[Vectors]]:
    """The questions that no saved answer would be sent for now, and their embeddings."""
    embedder = await asyncio.to_thread(load_embedder)
    index = await asyncio.to_thread(SavedIndex, saved, embedder)
    gaps = [q for q in questions if not (await embedder.in_thread(index.judge, q.text)).answer]
    # Not `embed_corpus`, which would keep vectors of customers' words in its cache on disk.
    return gaps, [await embedder.embed(question.text) for question in gaps]


async def _questions(
    redis: Redis, asked: Iterable[tuple[str, str | None]]
) -> list[UnansweredQuestion]:
    """The words as they stand now, so that what was deleted or forgotten stays out."""
    by_ticket = defaultdict(list)
    for ticket, message in asked:
        by_ticket[ticket].append(message)
    found, store = [], TicketStore(redis)
    for ticket, messages in by_ticket.items():
        timeline = await store.timeline_of(ticket)
        if any(entry.kind == "confidential" for entry in timeline):
            continue
        latest = {e.message: e for e in timeline if e.kind == "customer" and e.message}
        for entry in (latest[message] for message in messages if message in latest):
            if entry.text.strip() and not entry.details.get("deleted"):
                found.append(UnansweredQuestion(ticket, entry.text))
    return found
