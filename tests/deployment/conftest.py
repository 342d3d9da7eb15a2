import pytest

from tests.support.world import World


@pytest.fixture
async def idle_world(models):
    """Not started, and with no Redis yet."""
    async with World(None, models, "core").open() as world:
        yield world
        await world.stop()
