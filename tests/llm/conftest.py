from dataclasses import replace

import pytest

from bot.llm import open_chat_model
from bot.web import http_app
from tests.llm.provider import Provider
from tests.sandbox.serving import serve


@pytest.fixture
def vendor():
    return "openai"


@pytest.fixture
async def model(world, vendor, monkeypatch, tmp_path):
    """Baton, started again with a real provider's client that talks to a scripted model."""
    provider = Provider()
    monkeypatch.chdir(tmp_path)
    async with serve(http_app(provider.router)) as url:
        monkeypatch.setenv(f"{vendor.upper()}_API_KEY", "not-a-key")
        monkeypatch.setenv("OPENAI_BASE_URL", f"{url}/v1")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", url)
        chat, light = (open_chat_model("", f"{vendor}:{size}") for size in ("large", "small"))
        world.models = replace(world.models, chat=chat, light_chat=light)
        await world.start()
        yield provider
