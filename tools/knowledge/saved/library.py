"""The help articles and the saved answers, searched as one."""

import asyncio

from tools.knowledge.articles import Article
from tools.knowledge.index import Question, Verdict
from tools.knowledge.library import Knowledge
from tools.knowledge.passages import Passage
from tools.knowledge.saved.index import SavedIndex
from tools.knowledge.saved.store import SavedAnswers
from tools.language.embeddings import Embedder

# To be sent in place of an article, a saved answer must be this near, and this much nearer.
NEAR_ENOUGH, CLEARLY_NEARER = 0.6, 0.1
ADDED_TO_A_SEARCH = 2


class KnowledgeWithSaved(Knowledge):
    """The saved answers have an index of their own, so a change to one leaves the articles'."""

    def __init__(self, articles: Knowledge, store: SavedAnswers, embedder: Embedder) -> None:
        super().__init__([], embedder)
        self._articles, self._store = articles, store
        self._saved, self._stamp = SavedIndex([], embedder), ""
        self._indexing = asyncio.Lock()

    @property
    def by_words(self) -> bool:
        return self._articles.by_words

    @property
    def article_ids(self) -> frozenset[str]:
        return self._articles.article_ids.union(self._saved.answers)

    def article(self, article_id: str) -> Article | None:
        return self._saved.article(article_id) or self._articles.article(article_id)

    async def search(self, question: str, limit: int = 3, *, earlier: str = "") -> list[Passage]:
        """Saved answers that are near come on top of the limit, so they push no article out."""
        saved = await self._judge_saved(question)
        near = [each.passage for each in saved.nearest[:ADDED_TO_A_SEARCH]]
        found = await self._articles.search(question, limit, earlier=earlier)
        return [*near[:1], *found, *near[1:]] if saved.answer else [*found, *near]

    async def judge(self, question: Question) -> Verdict:
        saved = await self._judge_saved(question.text)
        own = self._saved.answers.get(saved.answer.article_id) if saved.answer else None
        return _together(
            await self._articles.judge(question), saved, own.improves_on if own else ()
        )

    async def catch_up(self) -> None:
        """Index what has been saved, edited or retired, by any process."""
        if await self._store.stamp() == self._stamp:
            return
        async with self._indexing:
            # The stamp first, so that a change between the two reads is found next time.
            if (stamp := await self._store.stamp()) != self._stamp:
                answers = await self._store.all()
                self._saved = await asyncio.to_thread(SavedIndex, answers, self._embedder)
                self._stamp = stamp

    async def _judge_saved(self, question: str) -> Verdict:
        await self.catch_up()
        saved = self._saved
        return await self._embedder.in_thread(saved.judge, question) if saved.answers else Verdict()


def _together(articles: Verdict, saved: Verdict, improves_on: tuple[str, ...]) -> Verdict:
    """The two judges' chances cannot be compared, so of two sure answers the nearer is sent."""
    if not saved.nearest:
        return articles
    if articles.answer and saved.answer:
        has_failed = articles.answer.article_id in improves_on
        rival = 0 if has_failed else articles.answer.similarity + CLEARLY_NEARER
        saved_leads = saved.answer.similarity > max(NEAR_ENOUGH, rival)
    elif articles.answer or saved.answer:
        saved_leads = saved.answer is not None
    else:
        saved_leads = not articles.nearest or saved.nearest[0].chance > articles.nearest[0].chance
    leader, other = (saved, articles) if saved_leads else (articles, saved)
    rest = sorted([*leader.nearest[1:], *other.nearest], key=lambda each: -each.chance)
    return Verdict((leader.nearest[0], *rest), leader.needed)
