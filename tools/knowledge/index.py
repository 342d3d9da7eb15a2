"""Finds the passage that answers a question, by words and meaning together."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict

from tools.embeddings import Embedder, cosines
from tools.knowledge.articles import Article
from tools.knowledge.excerpts import cut
from tools.knowledge.files import read_articles
from tools.knowledge.keywords import Keywords

KEYWORD_WEIGHT = 0.2
TOPIC_WEIGHT = 0.5

# A passage answers when it means much the same as the question, has the question's rare words,
# and leads the next article. Meaning alone takes any question about lamps for one about bulbs.
COVERAGE_WEIGHT = 0.4
LEAD_WEIGHT = 0.5
CLEAR_LEAD = 0.25
ENOUGH_EVIDENCE = 0.76


class Passage(BaseModel):
    model_config = ConfigDict(frozen=True)

    article_id: str
    title: str
    url: str | None
    text: str
    similarity: float


@dataclass(frozen=True)
class _Match:
    passage: Passage
    score: float
    coverage: float


class Knowledge:
    def __init__(self, articles: Sequence[Article], embedder: Embedder) -> None:
        self._embedder = embedder
        self._excerpts = [excerpt for article in articles for excerpt in cut(article)]
        texts = [excerpt.searchable for excerpt in self._excerpts]
        self._vectors = embedder.embed_corpus(texts)
        self._topics = embedder.embed_corpus([excerpt.topic for excerpt in self._excerpts])
        self._keywords = Keywords(texts) if texts else None

    @classmethod
    def load(cls, path: Path | None, embedder: Embedder) -> Self:
        """Read and index the articles in a file or folder. Blocks."""
        return cls(read_articles(path) if path else [], embedder)

    async def search(self, question: str, limit: int = 3) -> list[Passage]:
        """The best passage of each of the best articles, however poor."""
        return [match.passage for match in await self._matches(question, limit)]

    async def answer(self, question: str) -> Passage | None:
        """The best passage, if it seems to answer the question."""
        matches = await self._matches(question, limit=2)
        if not matches:
            return None
        best = matches[0]
        lead = min(best.score - matches[1].score, CLEAR_LEAD) if matches[1:] else CLEAR_LEAD / 2
        evidence = best.passage.similarity + COVERAGE_WEIGHT * best.coverage + LEAD_WEIGHT * lead
        return best.passage if evidence >= ENOUGH_EVIDENCE else None

    async def _matches(self, question: str, limit: int) -> list[_Match]:
        if self._keywords is None or not question.strip():
            return []
        asked = await self._embedder.embed(question)
        similarities = cosines(self._vectors, asked)
        # A short question is often nearer to a heading than to the paragraph under it.
        similarities += TOPIC_WEIGHT * np.maximum(cosines(self._topics, asked) - similarities, 0)
        scores = similarities + KEYWORD_WEIGHT * self._keywords.scores(question)
        matches: dict[str, _Match] = {}
        for position in np.argsort(-scores, kind="stable").tolist():
            if len(matches) >= limit:
                break
            excerpt = self._excerpts[position]
            article = excerpt.article
            if article.id not in matches:
                passage = Passage(
                    article_id=article.id,
                    title=article.title,
                    url=article.url,
                    text=excerpt.text,
                    similarity=float(similarities[position]),
                )
                coverage = self._keywords.coverage(question, position)
                matches[article.id] = _Match(passage, float(scores[position]), coverage)
        return list(matches.values())
