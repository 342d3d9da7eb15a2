"""Help articles: read them, search them, and answer from them."""

from tools.knowledge.index import Passage
from tools.knowledge.library import Knowledge

__all__ = ["Knowledge", "Passage"]
