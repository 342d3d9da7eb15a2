"""Baton under load. Each trial prints its figures, and says whether they are acceptable."""

import asyncio
import re
import sys
from statistics import median, quantiles
from time import perf_counter

from langchain_core.messages.utils import count_tokens_approximately

from baton import keys
from benchmarks.turns.builds import Build, running
from benchmarks.turns.customers import Customer, one_at_a_time, turns_a_second
from bot.app.models import SAMPLE_HELP
from handover.storage.store import TicketStore
from tools.replies import text

MIB = 2**20
SLACK_WAITS_SECONDS = 3
SLOW_MODEL = {"LLM_MODEL": "openai:slow"}


async def burst() -> bool:
    """1,000 messages from as many customers, over 50 connections with no pause."""
    is_met = True
    for name in ("core", "private"):
        async with running(name) as build:
            await turns_a_second(build.world, 24, 1)
            began, connections = perf_counter(), asyncio.Semaphore(50)
            customers = (_in_a_burst(Customer(build.world), connections) for _ in range(1000))
            acknowledged, stored_at = zip(*await asyncio.gather(*customers), strict=True)
        print(
            f"burst on {name}: all stored in {max(stored_at) - began:.1f} s and answered in"
            f" {perf_counter() - began:.1f} s;"
            f" acknowledged in {median(acknowledged) * 1000:.0f} ms,"
            f" 99 in 100 within {quantiles(acknowledged, n=100)[-1] * 1000:.0f} ms,"
            f" the slowest in {max(acknowledged) * 1000:.0f} ms"
        )
        is_met &= max(acknowledged) < SLACK_WAITS_SECONDS
    return is_met


async def _in_a_burst(customer: Customer, connections: asyncio.Semaphore) -> tuple[float, float]:
    async with connections:
        began = perf_counter()
        order = await customer.ask()
        stored_at = perf_counter()
    await customer.check(order)
    return stored_at - began, stored_at


async def slow_model() -> bool:
    """A model that takes 2 s a call, and one call a turn."""
    async with running("core", **SLOW_MODEL) as build:
        world = build.world
        await turns_a_second(world, 8, 1)
        world.model_seconds, signs, answers = 2, [], []
        for _ in range(5):
            began = perf_counter()
            answers.append(await Customer(world).turn())
            signs.append(world.signs[-1] - began)
        form, rules, turn = (count_tokens_approximately([t]) for t in (world.form, *world.prompts))
        print(
            f"slow model: a sign after {median(signs):.2f} s,"
            f" the answer after {median(answers):.2f} s;"
            f" about {form + rules} tokens that are the same each turn, and then {turn}"
        )
        world.model_calls = 0
        times = await asyncio.gather(*(Customer(world).turn() for _ in range(200)))
        print(
            f"slow model: {world.most_at_once} of 200 at once, {world.model_calls} calls;"
            f" median turn {median(times):.1f} s, slowest {max(times):.1f} s"
        )
        is_met = world.model_calls == 200 and 0 < median(signs) < 1
        one = await turns_a_second(world, 400, 1, turns=2)
    # Afresh: a worker that starts reads Slack's threads, and would find these customers' deleted.
    async with running("core", **SLOW_MODEL) as build:
        await build.start("worker")
        world = build.world
        await turns_a_second(world, 32, 1, turns=1)
        world.model_seconds = 2
        two = await turns_a_second(world, 400, 1, turns=2)
        print(f"slow model: 400 at once; {one:.1f} turns a second on one worker, {two:.1f} on two")
    return is_met


async def approvals() -> bool:
    """A hundred come from real conversations, and the rest are copies of one."""
    async with running("core") as few, running("core") as many:
        builds = few, many
        for build in builds:
            await turns_a_second(build.world, 24, 1)
        before = await many.redis_bytes()
        for _ in range(100):
            await Customer(many.world).leave_an_approval_waiting()
        print(f"a waiting approval takes {(await many.redis_bytes() - before) / 102_400:.1f} KiB")
        await _copy_an_approval(many, 9900)
        turns: list[list[float]] = [[], []]
        requests: list[list[float]] = [[], []]
        for _ in range(30):
            for build, own_turns, own_requests in zip(builds, turns, requests, strict=True):
                own_turns += (await one_at_a_time(build.world, 1))[0]
                began = perf_counter()
                await Customer(build.world).leave_an_approval_waiting()
                own_requests.append(perf_counter() - began)
        idle = await asyncio.gather(*map(_idle, builds))
        for at, build in enumerate(builds):
            async with build.redis() as redis:
                waiting = await redis.zcard(keys.APPROVALS)
            print(
                f"{waiting} waiting approvals: median turn {median(turns[at]) * 1000:.1f} ms,"
                f" request and confirmation {median(requests[at]) * 1000:.0f} ms; when idle,"
                f" {idle[at][0]:.1%} of a core and {idle[at][1]:.0f} Redis commands a second"
            )
    is_as_quick = all(median(each[1]) < 1.15 * median(each[0]) for each in (turns, requests))
    return is_as_quick and idle[1][1] < 1.15 * idle[0][1]


async def _copy_an_approval(build: Build, times: int) -> None:
    """Its keys, and its place in each index, under new ids."""
    async with build.redis() as redis:
        ticket = await TicketStore(redis).get(text((await redis.zrange(keys.QUEUE, 0, 0))[0]))
        assert ticket is not None
        ids = re.compile(f"{ticket.id}|{ticket.conversation}")
        names = list(map(text, await redis.keys()))
        own = [name for name in names if ids.search(name)]
        places = [
            (name, text(member), score)
            for name in names
            if await redis.type(name) == b"zset"
            for member, score in await redis.zrange(name, 0, -1, withscores=True)
            if ids.search(text(member))
        ]
        for number in range(times):
            async with redis.pipeline(transaction=False) as copy:
                for name in own:
                    copy.copy(name, ids.sub(rf"\g<0>{number:05}", name))
                for name, member, score in places:
                    copy.zadd(name, {ids.sub(rf"\g<0>{number:05}", member): score})
                await copy.execute()


async def _idle(build: Build, seconds: int = 10) -> tuple[float, float]:
    cpu = build.cpu_seconds()
    commands = await build.redis_info("total_commands_processed")
    await asyncio.sleep(seconds)
    commands = await build.redis_info("total_commands_processed") - commands
    return (build.cpu_seconds() - cpu) / seconds, commands / seconds


async def memory() -> bool:
    """With the sample articles. An LLM's client is loaded too, for the last figure."""
    articles = {"BATON_KNOWLEDGE": str(SAMPLE_HELP)}
    async with running("core", **articles) as build:
        sizes, wrong = [], list[str]()
        for _ in range(10):
            await turns_a_second(build.world, 25, 10, turns=4, wrong=wrong)
            sizes.append(build.process.memory_info().rss / MIB)
        print("MiB after each 1,000 turns:", *(f"{size:.0f}" for size in sizes))
        print(f"{len(wrong)} of 10,000 replies were wrong", *wrong[:5], sep="\n  ")
    async with running("core", **articles, **SLOW_MODEL) as build:
        await turns_a_second(build.world, 200, 1, turns=1)
        with_llm = build.process.memory_info().rss / MIB
        print(f"with an LLM's client, after 200 conversations at once: {with_llm:.0f} MiB")
    return max(*sizes, with_llm) < 1024 and sizes[-1] < 1.01 * sizes[4] and len(wrong) <= 10


async def start() -> bool:
    starts, helps = [], []
    for _ in range(3):
        async with running("private") as build:
            starts.append(build.started_in)
    for _ in range(9):
        began = perf_counter()
        command = await asyncio.create_subprocess_exec(
            sys.executable, "-m", "bot", "--help", stdout=asyncio.subprocess.DEVNULL
        )
        await command.wait()
        helps.append(perf_counter() - began)
    print(f"warm start {median(starts):.1f} s; baton --help {median(helps):.2f} s")
    return median(helps) < 0.5


TRIALS = {trial.__name__: trial for trial in (burst, slow_model, approvals, memory, start)}
