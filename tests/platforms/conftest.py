import pytest

from bot.runtime import worker
from tests.platforms.desk import Desk

TEAM = {"saved_replies": {"Sorry": "Sorry, {customer}. {staff} here."}}


@pytest.fixture
async def desk(platforms, redis_url, models, monkeypatch):
    monkeypatch.setattr(worker, "SWEEP_EVERY", worker.SWEEP_EVERY / 25)
    async with Desk(redis_url, models, *platforms.split("+")).open() as desk:
        await desk.begin(TEAM)
        yield desk
