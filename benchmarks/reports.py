"""Times `baton report` and `baton export audit` with many tickets stored.

    python -m benchmarks.reports [--tickets 100000]

A real conversation, with a question, a refund and a goodbye, is copied over the last 28 days. The
copies are packed, as resolved tickets are.
"""

import argparse
import asyncio
import os
import subprocess
import tempfile
from datetime import timedelta
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import cast

from redis.asyncio import Redis

from baton import keys
from handover.storage.figures import pack_days_before
from handover.storage.numbers import FIRST_NUMBER
from handover.storage.store import TicketStore, saving
from tests.support.office import ANA, SUPPORT, Office
from tests.support.process import BATON, BatonProcess
from tests.support.redis_server import RedisServer
from tools.packing import pack
from tools.replies import text

TALK = {
    "Where is order 1002?": "has shipped",
    "Please refund $20 on order 1001": "Shall I go ahead",
    "yes": "I've refunded",
    "Thanks, that's all!": "How did we do",
}


async def fill(redis: Redis, count: int) -> None:
    store = TicketStore(redis)
    if (model := await store.get(f"T-{FIRST_NUMBER}")) is None:
        raise LookupError("the conversation opened no ticket")
    timeline, [action] = await store.timeline(model), model.proposals
    for start in range(1, count, 500):
        earlier = timedelta(days=28) * start / count
        entries = [entry.model_copy(update={"at": entry.at - earlier}) for entry in timeline]
        commands = [
            (name, key, text(cast(bytes | str, stored)))
            for name, key, stored, *_ in saving(model, entries)
            if name in ("SET", "RPUSH")
        ]
        async with redis.pipeline(transaction=False) as write:
            for number in range(start, min(start + 500, count)):
                id, own_timeline = f"T-{FIRST_NUMBER + number}", []
                for name, key, stored in commands:
                    copy = stored.replace(model.id, id).replace(action, f"{number:024x}").encode()
                    if key == keys.timeline(model.id):
                        own_timeline.append(copy)
                    elif name == "SET":
                        write.set(keys.ticket(id), pack(copy))
                    else:
                        write.rpush(str(key).replace(model.id, id), copy)
                write.rpush(keys.timeline(id), pack(*own_timeline))
            await write.execute()
    await pack_days_before(redis, model.opened_at.date())


def has_said(office: Office, words: str) -> bool:
    return any(words in message.shown for message in office.slack.all_messages())


def timed(command: str, folder: Path, redis_url: str) -> None:
    began, environment = perf_counter(), os.environ | {"REDIS_URL": redis_url}
    cpu = os.times().children_user + os.times().children_system
    with (folder / "out").open("w") as out:
        subprocess.run(
            [BATON, *command.split()], cwd=folder, env=environment, stdout=out, check=True
        )
    size = (folder / "out").stat().st_size / 1e6
    cpu = os.times().children_user + os.times().children_system - cpu
    print(f"baton {command}: {perf_counter() - began:.1f} s ({cpu:.1f} s of CPU), {size:.0f} MB")


async def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as folder, RedisServer(modules=False) as server:
        async with Office().open() as office, Redis.from_url(server.url) as redis:
            slack, environment = office.slack, office.environment | {"REDIS_URL": server.url}
            async with BatonProcess("run", Path(folder), **environment) as baton:
                slack.events_url, thread = f"{baton.url}/slack/events", None
                for words, reply in TALK.items():
                    said = await slack.say(ANA, SUPPORT, words, thread)
                    thread = thread or said.ts
                    await slack.until(partial(has_said, office, reply))
            await fill(redis, count)
        for command in ("report --json", "export audit"):
            await asyncio.to_thread(timed, command, Path(folder), server.url)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tickets", type=int, default=100_000)
    asyncio.run(main(parser.parse_args().tickets))
