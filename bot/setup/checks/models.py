"""The local model, any LLM, and the help articles."""

import asyncio
from functools import partial

from huggingface_hub import try_to_load_from_cache
from platformdirs import user_cache_path

from baton.errors import SetupError
from baton.wording import counted
from bot.llm import open_chat_model
from bot.settings import Settings
from bot.setup.findings import Finding, Findings, failure, in_background, ok, warning
from tools.embeddings import Embedder
from tools.knowledge.files import read_articles
from tools.minilm import MODEL, WEIGHTS

LLM_FIXES = {
    401: "Check the provider's key, such as OPENAI_API_KEY or ANTHROPIC_API_KEY.",
    403: "Check that the provider's key may use this model.",
    404: "Check the model's name.",
    429: "Check the account's credit and its limits.",
}


async def check_local_model(settings: Settings) -> Findings:
    folder = settings.baton_model_dir
    if not folder and not try_to_load_from_cache(
        MODEL, WEIGHTS, user_cache_path("baton") / "models"
    ):
        yield warning(
            "The local model is not here yet, so the first start downloads 23 MB from "
            "huggingface.co. For a host with no internet, see `baton fetch-model`."
        )
        return
    embedder = await in_background(partial(Embedder.load, folder))
    await embedder.embed("Where is my order?")
    yield ok(f"The local model works, from {folder or 'the cache'}.")


async def check_llm(settings: Settings, seconds: float) -> Findings:
    names = {"LLM_MODEL": settings.llm_model, "LLM_INTENT_MODEL": settings.llm_intent_model}
    for setting, name in names.items():
        if name:
            yield await _asked(setting, name, seconds)


async def _asked(setting: str, name: str, seconds: float) -> Finding:
    try:
        model = await in_background(partial(open_chat_model, setting, name))
        assert model is not None
        await asyncio.wait_for(model.client.ainvoke("Answer with the word OK."), seconds)
    except SetupError as fault:
        return failure(str(fault))
    except TimeoutError:
        return failure(
            f"{setting}: {name} gave no answer in {seconds:g} s. Use a quicker model, or raise "
            "timeout_seconds under [llm]."
        )
    except Exception as error:  # Each provider has its own, whose text may quote the key.
        status = getattr(error, "status_code", 0)
        fix = LLM_FIXES.get(status, "Check the network, and the provider's address and status.")
        return failure(f"{setting}: {name} failed ({status or type(error).__name__}). {fix}")
    return ok(f"{setting}: {name} answers.")


async def check_knowledge(settings: Settings) -> Findings:
    if path := settings.baton_knowledge:
        articles = await in_background(partial(read_articles, path))
        yield ok(f"{path} has {counted(len(articles), 'help article')}.")
    else:
        answers = (
            "answers come from the sample shop's"
            if settings.baton_orders == "demo"
            else "staff get every question"
        )
        yield warning(f"You have no help articles, so {answers}. Set BATON_KNOWLEDGE to yours.")
