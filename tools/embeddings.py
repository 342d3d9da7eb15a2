"""Sentence embeddings from a small local model, remembered in memory and on disk."""

import asyncio
import hashlib
import sqlite3
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache, lru_cache
from pathlib import Path
from typing import Self

import numpy as np
import structlog
from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
from filelock import FileLock
from numpy.typing import NDArray
from platformdirs import user_cache_path

from baton.errors import SetupError

Vectors = NDArray[np.float32]

MODEL = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384
# About the 256 tokens that the model was trained to read; more is slower and no better.
MAX_CHARACTERS = 1200

log = structlog.get_logger()


class Embedder:
    """Turns text into unit vectors, so that a dot product is a cosine."""

    name = MODEL

    def __init__(self, model: TextEmbedding, store: Path) -> None:
        self._model = model
        self._store = store
        # Its own threads, so that a burst of messages cannot fill the loop's default pool.
        self._threads = ThreadPoolExecutor(max_workers=2, thread_name_prefix="embed")
        self._embed_recent = lru_cache(maxsize=512)(self._embed_one)

    @classmethod
    def load(cls, cache_dir: Path | None = None) -> Self:
        """Load the model, downloading it only if the cache lacks it. Blocks."""
        folder = cache_dir or user_cache_path("baton")
        _register_model()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / "models.lock"):
                # With one thread ONNX Runtime keeps no pool, so nothing spins between messages.
                model = TextEmbedding(
                    MODEL, cache_dir=str(folder / "models"), threads=1, cuda=False
                )
        except OSError as error:
            raise SetupError(
                f"Cannot keep the language model in {folder}: {error.strerror or error}. "
                "Make that folder writable, or set XDG_CACHE_HOME to one that is."
            ) from error
        except Exception as error:  # The hub, the tokenizer and ONNX share no base class.
            raise SetupError(
                f"Cannot get the language model {MODEL} (90 MB, downloaded once): {error} "
                "Check that this machine reaches huggingface.co, or set HF_ENDPOINT to a mirror, "
                f"or replace {folder / 'models'} with a copy from a machine that has it."
            ) from error
        return cls(model, folder / "embeddings.sqlite")

    def is_word(self, word: str) -> bool:
        """Whether the model reads it as one piece, as it does most English words."""
        return self._model.token_count(word) <= 3  # with the marks for start and end

    async def embed(self, text: str) -> Vectors:
        """One message's vector. Recent ones are remembered, in memory only."""
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._threads, self._embed_recent, _readable(text))

    def embed_corpus(self, texts: Sequence[str]) -> Vectors:
        """A row for each text, computing only those that are not yet on disk. Blocks."""
        readable = [_readable(text) for text in texts]
        try:
            rows = self._through_store(readable)
        except sqlite3.Error as error:
            log.warning(
                "embedding cache unusable; delete it for quicker starts",
                path=str(self._store),
                cause=str(error),
            )
            rows = self._compute(readable)
        return np.array(rows, dtype=np.float32).reshape(len(texts), DIMENSIONS)

    def _through_store(self, texts: list[str]) -> list[Vectors]:
        keys = {text: hashlib.sha256(f"{MODEL}\n{text}".encode()).digest() for text in texts}
        known: dict[str, Vectors] = {}
        with closing(sqlite3.connect(self._store, timeout=30)) as store:
            store.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
            for text, key in keys.items():
                for (blob,) in store.execute("SELECT vector FROM vectors WHERE key = ?", (key,)):
                    known[text] = np.frombuffer(blob, dtype=np.float32)
            # Texts of like length waste less padding; saving by batch survives an interruption.
            missing = sorted(keys.keys() - known.keys(), key=len)
            for start in range(0, len(missing), 256):
                batch = missing[start : start + 256]
                known.update(zip(batch, self._compute(batch), strict=True))
                with store:
                    store.executemany(
                        "INSERT OR IGNORE INTO vectors VALUES (?, ?)",
                        [(keys[text], known[text].tobytes()) for text in batch],
                    )
        return [known[text] for text in texts]

    def _embed_one(self, text: str) -> Vectors:
        [vector] = self._compute([text])
        vector.setflags(write=False)  # Every caller gets this same array.
        return vector

    def _compute(self, texts: list[str]) -> list[Vectors]:
        return [row.astype(np.float32) for row in self._model.embed(texts, batch_size=32)]


def cosines(rows: Vectors, vector: Vectors) -> Vectors:
    # Not `@`: that wakes BLAS's thread pool, which then spins after every message.
    similarities: Vectors = np.einsum("ij,j->i", rows, vector)
    return similarities


def _readable(text: str) -> str:
    # JSON can carry half of a surrogate pair, which the tokenizer refuses.
    return " ".join(text.split())[:MAX_CHARACTERS].encode(errors="ignore").decode()


@cache
def _register_model() -> None:
    TextEmbedding.add_custom_model(
        MODEL, PoolingType.MEAN, normalization=True, sources=ModelSource(hf=MODEL), dim=DIMENSIONS
    )
