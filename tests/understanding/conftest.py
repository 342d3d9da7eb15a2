from pathlib import Path

import pytest

import tools
from graph.understanding import Interpreter
from tools.embeddings import Embedder
from tools.knowledge import Knowledge


@pytest.fixture(scope="session")
def embedder() -> Embedder:
    return Embedder.load()


@pytest.fixture(scope="session")
def interpreter(embedder: Embedder) -> Interpreter:
    return Interpreter.load(embedder)


@pytest.fixture(scope="session")
def sample_help(embedder: Embedder) -> Knowledge:
    return Knowledge.load(Path(tools.__file__).parent / "sample_help", embedder)
