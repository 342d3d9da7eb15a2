import pytest

from bot.runtime import worker
from tests.platforms.desk import Desk


@pytest.fixture
async def unstarted(redis_url, models, monkeypatch):
    """A desk on Teams alone, with no Slack setting."""
    monkeypatch.setattr(worker, "SWEEP_EVERY", worker.SWEEP_EVERY / 25)
    async with Desk(redis_url, models).open() as desk:
        yield desk


@pytest.fixture
async def desk(unstarted):
    await unstarted.begin()
    return unstarted
