"""Opens the chat models that LLM_MODEL and LLM_INTENT_MODEL name."""

from dataclasses import dataclass

from dotenv import load_dotenv
from langchain_core.language_models import BaseChatModel

from baton.errors import SetupError

# For one answer. Far more than any needs, since a reasoning model's thinking counts too.
MOST_TOKENS = 4096


@dataclass(frozen=True)
class ChatModel:
    name: str
    client: BaseChatModel


def open_chat_model(setting: str, name: str | None) -> ChatModel | None:
    if name is None:
        return None
    from langchain.chat_models import init_chat_model

    load_dotenv(".env", encoding="utf-8-sig")  # providers read their keys from the environment
    try:
        # Baton has its own time-out, and falls back to the local model instead of retrying.
        return ChatModel(name, init_chat_model(name, max_retries=0, max_tokens=MOST_TOKENS))
    except ImportError as error:
        raise SetupError(
            f"{setting}: {error}\nOpenAI's and Anthropic's clients are Baton's extras, as in "
            "`uv sync --inexact --extra openai`."
        ) from None
    except Exception as error:  # each provider has its own
        raise SetupError(
            f"{setting}: cannot open {name} ({type(error).__name__}). Write it as provider:model, "
            "and set that provider's key, such as OPENAI_API_KEY or ANTHROPIC_API_KEY."
        ) from None
