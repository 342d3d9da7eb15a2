"""`python -m tests.chaos.sabotage fence,look_up worker` is `baton worker` without those."""

import sys
from uuid import uuid4

from baton import keys
from bot.cli import app
from tools import fence
from tools.write import Write


def take_out_the_fence():
    check = "if redis.call('HGET', KEYS[1], 'fence') ~= ARGV[1] then return 'lost' end"
    assert check in fence._WRITE
    fence._WRITE = fence._WRITE.replace(check, "")


def take_out_the_look_up():
    async def finds_nothing(self):
        return None

    assert callable(Write._look_up)
    Write._look_up = finds_nothing


def take_out_the_deduplication():
    seen = keys.seen
    keys.seen = lambda event_id: seen(f"{event_id}:{uuid4().hex}")


if __name__ == "__main__":
    for safeguard in sys.argv.pop(1).split(","):
        globals()[f"take_out_the_{safeguard}"]()
    app()
