"""Kernel ridge regression over meaning (embeddings) and spelling (character n-grams).

It has a closed form, so fitting at start-up takes a moment, and each example's leave-one-out
score comes free. Those scores set the temperature that turns scores into probabilities.
"""

import re
import zlib
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from baton.vocabulary import Intent
from graph.understanding.text import fold
from tools.embeddings import MAX_CHARACTERS, Embedder, Vectors, cosines

BUCKETS = 4096
SPELLING_WEIGHT = 0.25
SHARPNESS = 2.0
RIDGE = 0.1


class Classifier:
    def __init__(self, examples: Mapping[Intent, Sequence[str]], embedder: Embedder) -> None:
        self._embedder = embedder
        self._intents = list(examples)
        texts = [text for phrasings in examples.values() for text in phrasings]
        labels = np.repeat(np.arange(len(examples)), [len(group) for group in examples.values()])
        targets = np.eye(len(examples), dtype=np.float32)[labels]

        self._meanings = embedder.embed_corpus(texts)
        present = np.array([_grams(text) for text in texts])
        self._rarity = np.log((len(texts) + 1) / (present.sum(axis=0) + 1)) + 1
        spellings = _unit(present * self._rarity)
        self._examples_by_gram = np.ascontiguousarray(spellings.T)

        kernel = _kernel(self._meanings @ self._meanings.T, spellings @ spellings.T)
        inverse = np.linalg.inv(kernel + RIDGE * np.eye(len(texts), dtype=np.float32))
        weights = (inverse @ targets).astype(np.float32)
        self._weights = np.ascontiguousarray(weights.T)

        left_out = (targets - weights / np.diag(inverse)[:, None]).astype(np.float32)
        rows = np.arange(len(texts))
        self._scale = max(
            range(2, 20), key=lambda scale: np.log(_softmax(scale * left_out)[rows, labels]).sum()
        )
        self.leave_one_out_accuracy = float(np.mean(left_out.argmax(axis=1) == labels))

    async def probabilities(self, text: str) -> dict[Intent, float]:
        meaning = cosines(self._meanings, await self._embedder.embed(text))
        grams = _unit(_grams(text) * self._rarity)
        used = np.flatnonzero(grams)
        spelling = np.einsum("i,ij->j", grams[used], self._examples_by_gram[used])
        scores = cosines(self._weights, _kernel(meaning, spelling))
        return dict(zip(self._intents, _softmax(self._scale * scores).tolist(), strict=True))


def _grams(text: str) -> Vectors:
    """Which word pairs and pieces of words the text has. All numbers look alike."""
    words = re.findall(r"\w+", re.sub(r"\d+", "0", fold(text[:MAX_CHARACTERS])))
    grams = [" ".join(pair) for pair in pairwise(["^", *words])]
    for word in words:
        padded = f"<{word}>"
        grams += [padded[i : i + size] for size in (3, 4) for i in range(len(padded) - size + 1)]
    present = np.zeros(BUCKETS, dtype=np.float32)
    present[[zlib.crc32(gram.encode()) % BUCKETS for gram in grams]] = 1
    return present


def _kernel(meaning: Vectors, spelling: Vectors) -> Vectors:
    likeness = (1 - SPELLING_WEIGHT) * meaning + SPELLING_WEIGHT * spelling
    return np.asarray(np.exp(SHARPNESS * (likeness - 1)), dtype=np.float32)


def _unit(rows: Vectors) -> Vectors:
    scaled: Vectors = rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9)
    return scaled


def _softmax(scores: Vectors) -> Vectors:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Vectors = powers / powers.sum(axis=-1, keepdims=True)
    return shares
