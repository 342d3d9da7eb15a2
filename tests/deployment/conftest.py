import pytest

from bot.runtime import worker
from tests.support.world import World


@pytest.fixture
async def idle_world(models, monkeypatch):
    """Not started, and with no Redis yet."""
    monkeypatch.setattr(worker, "SWEEP_EVERY", worker.SWEEP_EVERY / 25)
    async with World(None, models, "core").open() as world:
        yield world
        await world.stop()
