"""Opens the chat models that LLM_MODEL and LLM_INTENT_MODEL name."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast, get_args

from dotenv import load_dotenv
from langchain_core.language_models import BaseChatModel

from baton.errors import SetupError
from graph.llm.client import ChatModel
from graph.llm.options import Effort

# For one answer. Far more than any needs, since a reasoning model's thinking counts too.
MAX_TOKENS = 4096
Open = Callable[..., BaseChatModel]


def open_chat_model(
    setting: str, name: str | None, effort: Effort | None = None
) -> ChatModel | None:
    if name is None:
        return None
    load_dotenv(".env", encoding="utf-8-sig")  # providers read their keys from the environment
    open_with = partial(_open, setting, name)
    client = open_with()
    takes = type(client).model_fields
    if "num_predict" in takes:
        return _ollama(name, open_with, effort)
    chosen = _effort_for(setting, name, client, effort)
    if "use_responses_api" in takes:
        return _openai(name, client, open_with, chosen, is_set=effort is not None)
    if chosen:
        client = open_with(reasoning_effort=chosen)
    # LangChain's default for Claude is a forced tool call, which current models refuse.
    is_claude = name.startswith("anthropic") or "claude" in name
    return ChatModel(name, client, chosen, {"method": "json_schema"} if is_claude else {})


def _effort_for(
    setting: str, name: str, client: BaseChatModel, wanted: Effort | None
) -> Effort | None:
    """By LangChain's profile of the model. A model that has none gets only what was set."""
    if "reasoning_effort" not in type(client).model_fields:
        return None
    if not client.profile:
        return wanted
    listed = cast(dict[str, Any], client.profile).get("reasoning_effort_levels", ())
    levels: list[Effort] = [level for level in get_args(Effort) if level in listed]
    if levels and wanted and wanted not in levels:
        raise SetupError(
            f'{setting}: {name} does not take effort = "{wanted}". Under [llm] in baton.toml, '
            f"use one of {', '.join(levels)}, or remove it."
        )
    return (wanted or levels[0]) if levels else None


def _openai(
    name: str, client: BaseChatModel, open_with: Open, effort: Effort | None, *, is_set: bool
) -> ChatModel:
    """On chat completions, OpenAI's reasoning models take tools only with the effort "none".

    Any other effort needs the Responses API, which many compatible servers lack. So a model that
    LangChain does not know, such as an Azure deployment, goes there only after a refusal.
    """
    # Unless it is told not to, the Responses API keeps each conversation.
    responses = partial(
        open_with, use_responses_api=True, store=False, include=["reasoning.encrypted_content"]
    )
    if client.profile and effort not in (None, "none"):
        return ChatModel(name, responses(reasoning_effort=effort), effort)
    if client.profile or name.rpartition(":")[2].startswith("gpt-6"):
        open_with = partial(open_with, store=False)  # LangChain sends some to that API by itself
    kept = effort if is_set else None
    spare = ChatModel(name, responses(reasoning_effort=kept), kept)
    if effort is None:  # "none" is quickest, but a model that always reasons refuses that too
        spare = ChatModel(name, open_with(reasoning_effort="none"), "none", spare=spare)
    return ChatModel(name, open_with(reasoning_effort=effort), effort, spare=spare)


def _ollama(name: str, open_with: Open, effort: Effort | None) -> ChatModel:
    """Its client has its own names for the token limit and the effort."""
    thinks = False if effort in (None, "none") else effort
    return ChatModel(name, open_with(num_predict=MAX_TOKENS, reasoning=thinks), effort or "none")


def _open(setting: str, name: str, **options: Any) -> BaseChatModel:
    from langchain.chat_models import init_chat_model

    try:
        # Baton has its own time-out, and falls back to the local model instead of retrying.
        client = init_chat_model(name, max_retries=0, max_tokens=MAX_TOKENS, **options)
        return cast(BaseChatModel, client)
    except ImportError as error:
        raise SetupError(
            f"{setting}: {error}\nOpenAI's and Anthropic's clients are Baton's extras, as in "
            "`uv sync --inexact --extra openai`."
        ) from None
    except Exception as error:  # each provider has its own
        fix = (
            "Check that it takes the effort that is set under [llm] in baton.toml."
            if options
            else "Write it as provider:model, and set that provider's key, such as "
            "OPENAI_API_KEY or ANTHROPIC_API_KEY."
        )
        raise SetupError(f"{setting}: cannot open {name} ({type(error).__name__}). {fix}") from None
