"""Kernel ridge regression over meaning (embeddings), spelling (n-grams) and the packs' features.

It has a closed form, so fitting at start-up takes a moment, and each example's leave-one-out
score comes free. Those scores set the temperature that turns scores into probabilities.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from cachetools import LRUCache

from graph.understanding import rules
from graph.understanding.grams import Grams
from graph.understanding.pack import Pack
from graph.understanding.spelling import Speller
from graph.understanding.text import fold, folded_pattern
from tools.language.embeddings import Embedder, cosines
from tools.language.minilm import Vectors

RIDGE = 0.1
CALIBRATED_ON = 500  # examples, at most
# Lenient, because nothing is changed before the customer has confirmed it.
CONFIDENT = 0.4


class Classifier:
    def __init__(
        self, examples: Mapping[str, Sequence[str]], embedder: Embedder, pack: Pack
    ) -> None:
        self._embedder, self._weights, self._intents = embedder, pack.weights, list(examples)
        self._recent: LRUCache[str, dict[str, float]] = LRUCache(256)
        self._patterns = [
            folded_pattern(rule.pattern)
            for name, rule in rules.rules_by_language()[pack.name].items()
            if name.startswith("feature_")
        ]
        typed = [text for phrasings in examples.values() for text in phrasings]
        self.speller = Speller(pack, typed, embedder.is_word)
        self.texts = [self.speller.plain(text) for text in typed]
        labels = [intent for intent, phrasings in examples.items() for _ in phrasings]
        self.meanings = embedder.embed_corpus(self.texts) if pack.weights.meaning else None
        self.grams = Grams(self.texts)
        features = np.array([self._features_of(text) for text in self.texts])
        self._by_feature = np.ascontiguousarray(features.T)

        unshared = features @ (1 - features).T
        meaning = 1.0 if self.meanings is None else self.meanings @ self.meanings.T
        kernel = self._kernel(meaning, self.grams.between_examples(), unshared + unshared.T)
        kernel[np.diag_indices_from(kernel)] += RIDGE
        columns = np.array([self._intents.index(label) for label in labels])
        targets = np.eye(len(examples), dtype=np.float32)[columns]
        # A sample's leave-one-out scores need only its columns of the inverse.
        sample = np.arange(0, len(typed), len(typed) // CALIBRATED_ON + 1)
        picks = np.equal.outer(np.arange(len(typed)), sample)
        solved = np.linalg.solve(kernel, np.hstack([targets, picks]))
        votes, inverse = np.hsplit(solved, [len(examples)])
        self._votes = np.ascontiguousarray(votes.T, dtype=np.float32)

        left_out = targets[sample] - votes[sample] / np.diag(inverse[sample])[:, None]
        right = (np.arange(len(sample)), columns[sample])
        self._scale = max(range(2, 20), key=lambda by: np.log(_softmax(by * left_out)[right]).sum())

    def can_read(self, corrected: str) -> bool:
        """Any text is nearest to some intent, even "asdf", in which nothing is known."""
        return self.speller.knows_a_word_of(corrected) or bool(self._features_of(corrected).any())

    async def probabilities(self, text: str) -> dict[str, float]:
        """A sentence is scored for its urgency and again as a clause, so recent ones are kept."""
        plain = self.speller.plain(text)
        if (found := self._recent.get(plain)) is None:
            found = self._recent[plain] = await self._embedder.in_thread(self._probabilities, plain)
        return dict(found)

    def _probabilities(self, text: str) -> dict[str, float]:
        meaning: Vectors | float = 1.0
        if self.meanings is not None:
            meaning = cosines(self.meanings, self._embedder.embed_now(text))
        unshared = np.abs(self._by_feature - self._features_of(text)[:, None]).sum(axis=0)
        kernel = self._kernel(meaning, self.grams.to_examples(text), unshared)
        shares = _softmax(self._scale * cosines(self._votes, kernel))
        return dict(zip(self._intents, shares.tolist(), strict=True))

    def _features_of(self, text: str) -> Vectors:
        words = fold(text)
        return np.array([bool(each.search(words)) for each in self._patterns], dtype=np.float32)

    def _kernel(self, meaning: Vectors | float, spelling: Vectors, unshared: Vectors) -> Vectors:
        by = self._weights
        distance = by.meaning * (1 - meaning) + by.spelling * (1 - spelling) + by.feature * unshared
        return np.asarray(np.exp(-distance), dtype=np.float32)


def _softmax(scores: Vectors) -> Vectors:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Vectors = powers / powers.sum(axis=-1, keepdims=True)
    return shares
