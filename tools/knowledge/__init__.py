"""Help articles: read them, search them, and answer from them."""

from tools.knowledge.index import Knowledge, Passage

__all__ = ["Knowledge", "Passage"]
