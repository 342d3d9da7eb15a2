"""The help articles as they now stand on disk."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import structlog

from baton.errors import SetupError
from tools.embeddings import Embedder
from tools.knowledge.articles import Article
from tools.knowledge.files import Stamp, read_articles, stamp
from tools.knowledge.index import Index, Passage

WATCH_SECONDS = 20.0

log = structlog.get_logger()


class Knowledge:
    def __init__(self, articles: Sequence[Article], embedder: Embedder) -> None:
        self._embedder = embedder
        self._index = Index(articles, embedder)
        self._path: Path | None = None
        self._stamp: Stamp = frozenset()

    @classmethod
    def load(cls, path: Path | None, embedder: Embedder) -> Self:
        """Read and index the articles in a file or folder. Blocks."""
        if path is None:
            return cls([], embedder)
        before = stamp(path)  # Taken first, so that an edit made while we read is seen later.
        knowledge = cls(read_articles(path), embedder)
        knowledge._path, knowledge._stamp = path, before
        return knowledge

    @property
    def article_ids(self) -> frozenset[str]:
        return self._index.article_ids

    async def search(self, question: str, limit: int = 3) -> list[Passage]:
        """The best passage of each of the best articles, however poor."""
        return await self._index.search(question, limit)

    async def answer(self, question: str) -> Passage | None:
        """The best passage, if it seems to answer the question."""
        return await self._index.answer(question)

    def refresh(self) -> None:
        """Read the files again if any has changed. Blocks, while searches use the old index."""
        if self._path is None or (now := stamp(self._path)) == self._stamp:
            return
        self._stamp = now
        try:
            articles = read_articles(self._path)
        except SetupError as error:
            log.warning("keeping the earlier help articles", cause=str(error))
            return
        self._index = Index(articles, self._embedder)
        log.info("help articles read again", articles=len(articles))

    def watch(self, seconds: float = WATCH_SECONDS) -> threading.Event:
        """Refresh in the background, until the process ends or the returned event is set."""
        stopped = threading.Event()

        def keep_fresh() -> None:
            while not stopped.wait(seconds):
                try:
                    self.refresh()
                except Exception:  # Or this thread would die, and later edits go unseen.
                    log.exception("keeping the earlier help articles")

        if self._path is not None:
            threading.Thread(target=keep_fresh, name="knowledge", daemon=True).start()
        return stopped
