"""Loads the models and the help articles."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from bot.app.llm import open_chat_model
from bot.app.sources import collection_of
from bot.config.baton_toml import Config
from bot.config.settings import Settings
from graph.llm.client import ChatModel
from graph.requests.registry import built_in
from graph.understanding import Interpreter, UnderstandingOptions
from tools.knowledge import Knowledge
from tools.language.embeddings import Embedder

SAMPLE_HELP = Path(str(files("tools") / "sample_help"))


def sample_help_for(settings: Settings) -> Path | None:
    return SAMPLE_HELP if settings.baton_orders == "demo" else None


def load_interpreter(
    embedder: Embedder,
    options: UnderstandingOptions | None = None,
    own: Mapping[str, Sequence[str]] | None = None,
    *,
    has_shop: bool = True,
) -> Interpreter:
    """For the built-in kinds of request, and for the team's `own`, by their examples. Blocks."""
    options = options or UnderstandingOptions()
    return Interpreter(embedder, built_in().values(), options, own or {}, has_shop=has_shop)


@dataclass(frozen=True)
class Models:
    """What only a worker loads."""

    interpreter: Interpreter
    knowledge: Knowledge
    embedder: Embedder
    chat: ChatModel | None = None
    light_chat: ChatModel | None = None  # for the intent agent

    @classmethod
    async def load(
        cls, settings: Settings, config: Config | None = None, *, at_once: bool = False
    ) -> "Models":
        """`at_once`: slow sources and many vectors are left to `knowledge.kept_fresh`."""
        config = config or Config.load(settings.baton_config)

        def blocking() -> Models:
            chat = open_chat_model("LLM_MODEL", settings.llm_model, config.llm.effort)
            light = open_chat_model(
                "LLM_INTENT_MODEL", settings.llm_intent_model, config.llm.effort
            )
            embedder = Embedder.load(settings.baton_model_dir)
            collection = collection_of(settings, default=sample_help_for(settings))
            knowledge = Knowledge.open(collection, embedder, at_once=at_once)
            has_shop = config.has_shop(settings)
            interpreter = load_interpreter(
                embedder, config.understanding, config.own_examples, has_shop=has_shop
            )
            return cls(interpreter, knowledge, embedder, chat, light or chat)

        return await asyncio.to_thread(blocking)
