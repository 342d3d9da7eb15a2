"""Sentence embeddings from a small local model, remembered in memory and on disk."""

import asyncio
import hashlib
import os
import shutil
import sqlite3
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Self

# ONNX Runtime reports its use to Microsoft, unless it finds this when it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import numpy as np
import structlog
from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
from filelock import FileLock
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from platformdirs import user_cache_path

from baton.errors import SetupError

Vectors = NDArray[np.float32]

MODEL = "Xenova/all-MiniLM-L6-v2"
WEIGHTS = "onnx/model.onnx"  # any of the model's ONNX files will do
FILES = (
    WEIGHTS,
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
)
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
    def load(cls, model_dir: Path | None = None, *, cache_dir: Path | None = None) -> Self:
        """Read the model from its folder, or else from the cache, which downloads it. Blocks."""
        cache_dir = cache_dir or user_cache_path("baton")
        model = _from_folder(model_dir) if model_dir else _from_cache(cache_dir)
        with suppress(OSError):  # vectors are then computed at each start
            cache_dir.mkdir(parents=True, exist_ok=True)
        return cls(model, cache_dir / "embeddings.sqlite")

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
        keys = {t: hashlib.sha256(f"{MODEL}/{WEIGHTS}\n{t}".encode()).digest() for t in texts}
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


def save_model(folder: Path) -> None:
    """Fill a folder with plain files that `Embedder.load` can read on any machine. Blocks."""
    cache_dir = user_cache_path("baton")
    _from_cache(cache_dir)
    try:
        for name in FILES:
            kept = hf_hub_download(
                MODEL, name, cache_dir=cache_dir / "models", local_files_only=True
            )
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(kept, folder / name)
    except OSError as error:
        raise SetupError(
            f"Cannot write the model to {folder} ({error.strerror or error}). Name another folder."
        ) from error


def cosines(rows: Vectors, vector: Vectors) -> Vectors:
    # Not `@`: that wakes BLAS's thread pool, which then spins after every message.
    similarities: Vectors = np.einsum("ij,j->i", rows, vector)
    return similarities


def _readable(text: str) -> str:
    # JSON can carry half of a surrogate pair, which the tokenizer refuses.
    return " ".join(text.split())[:MAX_CHARACTERS].encode(errors="ignore").decode()


def _from_folder(folder: Path) -> TextEmbedding:
    fix = f"Run `baton fetch-model {folder}` where there is internet, and copy the whole folder."
    try:
        missing = [name for name in FILES if not (folder / name).is_file()]
        if not missing:
            return _open(cache_dir=folder, files_in=folder)
    except Exception as error:  # The tokenizer and ONNX share no base class.
        raise SetupError(f"Cannot read the model in BATON_MODEL_DIR ({error}). {fix}") from error
    lacks = "holds no model" if len(missing) == len(FILES) else f"lacks {', '.join(missing)}"
    raise SetupError(f"BATON_MODEL_DIR is {folder}, which {lacks}. {fix}")


def _from_cache(folder: Path) -> TextEmbedding:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "models.lock"):
            return _open(cache_dir=folder / "models")
    except OSError as error:
        raise SetupError(
            f"Cannot keep the language model in {folder}: {error.strerror or error}. "
            "Make that folder writable, or set XDG_CACHE_HOME to one that is."
        ) from error
    except Exception as error:  # The hub, the tokenizer and ONNX share no base class.
        raise SetupError(
            f"Cannot get the language model {MODEL} (90 MB, downloaded once): {error} "
            "Check that this machine reaches huggingface.co, or set HF_ENDPOINT to a mirror, or "
            "set BATON_MODEL_DIR to a folder that `baton fetch-model` has filled elsewhere."
        ) from error


def _open(cache_dir: Path, files_in: Path | None = None) -> TextEmbedding:
    _register_model()
    # With one thread ONNX Runtime keeps no pool, so nothing spins between messages.
    return TextEmbedding(
        MODEL, str(cache_dir), threads=1, cuda=False, specific_model_path=files_in and str(files_in)
    )


@cache
def _register_model() -> None:
    TextEmbedding.add_custom_model(
        MODEL,
        PoolingType.MEAN,
        normalization=True,
        sources=ModelSource(hf=MODEL),
        dim=DIMENSIONS,
        model_file=WEIGHTS,
    )
