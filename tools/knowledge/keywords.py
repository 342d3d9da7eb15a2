"""Search by words: BM25 over stems."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import bm25s
import numpy as np
from bm25s.stopwords import STOPWORDS_EN_PLUS
from py_rust_stemmers import SnowballStemmer

from tools.embeddings import Vectors

_CHATTER = (
    "hi hello hey please pls plz thanks thank want wanted would could like know tell need get "
    "wondering question help possible guys also u ur im ive dont doesnt cant isnt whats "
    "us much many"
)
_STOPWORDS = frozenset(STOPWORDS_EN_PLUS) | frozenset(_CHATTER.split())
_STEMMER = SnowballStemmer("english")


class Keywords:
    def __init__(self, texts: Sequence[str]) -> None:
        # The empty stem keeps BM25's mean length above zero when a text has only stopwords.
        documents = [_stems(text) or [""] for text in texts]
        self._vocabularies = [frozenset(document) for document in documents]
        self._frequency = Counter(stem for stems in self._vocabularies for stem in stems)
        self._bm25 = bm25s.BM25()
        self._bm25.index(documents, show_progress=False)

    def scores(self, question: str) -> Vectors:
        """Each text's match with the question, where the best is 1."""
        stems = [stem for stem in dict.fromkeys(_stems(question)) if stem in self._frequency]
        if not stems:
            return np.zeros(len(self._vocabularies), dtype=np.float32)
        scores: Vectors = self._bm25.get_scores(stems)
        return scores / float(scores.max())

    def coverage(self, question: str, position: int) -> float:
        """The share of the question's words that one text has, the rare ones counting most."""
        weights = {stem: self._weight(self._frequency[stem]) for stem in _stems(question)}
        found = sum(weights[stem] for stem in weights.keys() & self._vocabularies[position])
        # One common word, such as "lamp" in a lamp shop, is not a whole question's worth.
        return found / max(sum(weights.values()), self._weight(1))

    def _weight(self, frequency: int) -> float:
        return math.log(1 + (len(self._vocabularies) + 1) / (frequency + 1)) ** 2


def _stems(text: str) -> list[str]:
    return [_stem(word) for word in re.findall(r"\w\w+", text.casefold()) if word not in _STOPWORDS]


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    return str(_STEMMER.stem_word(word))
