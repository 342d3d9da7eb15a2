"""Baton under load. Each trial prints its figures, and says whether it met its target."""

import asyncio
import sys
from statistics import median, quantiles
from time import perf_counter

from benchmarks.turns.builds import Build, running
from benchmarks.turns.customers import Customer, one_at_a_time, turns_a_second
from bot.models import SAMPLE_HELP

MIB = 2**20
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
        slowest = quantiles(acknowledged, n=100)[98]
        print(
            f"burst on {name}: all stored in {max(stored_at) - began:.1f} s and answered in"
            f" {perf_counter() - began:.1f} s;"
            f" acknowledged in {median(acknowledged) * 1000:.0f} ms,"
            f" 99th percentile {slowest * 1000:.0f} ms"
        )
        is_met &= slowest < 0.25
    return is_met


async def _in_a_burst(customer: Customer, connections: asyncio.Semaphore) -> tuple[float, float]:
    async with connections:
        began = perf_counter()
        order = await customer.ask()
        stored_at = perf_counter()
    await customer.check(order)
    return stored_at - began, stored_at


async def slow_model() -> bool:
    """A model that takes 2 s a call, and three calls a turn."""
    async with running("core", **SLOW_MODEL) as build:
        world = build.world
        await turns_a_second(world, 8, 1)
        world.model_seconds, world.model_calls = 2, 0
        times = await asyncio.gather(*(Customer(world).turn() for _ in range(200)))
        print(
            f"slow model: 200 at once on one worker, {world.model_calls} calls; median turn"
            f" {median(times):.1f} s, slowest {max(times):.1f} s, of which 6 s is the model"
        )
        is_met = world.model_calls == 600 and max(times) < 12
        one = await turns_a_second(world, 600, 1, turns=2)
        await build.start("worker")
        await turns_a_second(world, 32, 1, turns=1)
        two = await turns_a_second(world, 600, 1, turns=2)
        print(f"slow model: 600 at once; {one:.1f} turns a second on one worker, {two:.1f} on two")
    return is_met and two > 1.2 * one


async def approvals() -> bool:
    async with running("core") as empty, running("core") as full:

        async def leave_some() -> None:
            for _ in range(400):
                await Customer(full.world).leave_an_approval_waiting()

        before = await full.redis_bytes()
        await asyncio.gather(*(leave_some() for _ in range(25)))
        size = (await full.redis_bytes() - before) / 10_000
        await turns_a_second(empty.world, 24, 1)
        times: list[list[float]] = [[], []]
        for _ in range(4):
            for own, build in zip(times, (empty, full), strict=True):
                own += [time for talk in await one_at_a_time(build.world, 15) for time in talk]
        idle = await asyncio.gather(_idle(empty), _idle(full))
        for count, own, (cpu, commands) in zip((0, full.world.cards), times, idle, strict=True):
            print(
                f"{count} waiting approvals: median turn {median(own) * 1000:.1f} ms; when idle,"
                f" {cpu:.1%} of a core and {commands:.0f} Redis commands a second"
            )
        print(f"a waiting approval takes {size / 1024:.1f} KiB")
    return median(times[1]) < 1.15 * median(times[0]) and idle[1][1] < 1.15 * idle[0][1]


async def _idle(build: Build, seconds: int = 10) -> tuple[float, float]:
    cpu = sum(build.process.cpu_times()[:2])
    commands = await build.redis_info("total_commands_processed")
    await asyncio.sleep(seconds)
    commands = await build.redis_info("total_commands_processed") - commands
    return (sum(build.process.cpu_times()[:2]) - cpu) / seconds, commands / seconds


async def memory() -> bool:
    """With the sample articles. An LLM's client is loaded too, for the last figure."""
    articles = {"BATON_KNOWLEDGE": str(SAMPLE_HELP)}
    async with running("core", **articles) as build:
        sizes = []
        for _ in range(10):
            await turns_a_second(build.world, 25, 10, turns=4)
            sizes.append(build.process.memory_info().rss / MIB)
        print("MiB after each 1,000 turns:", *(f"{size:.0f}" for size in sizes))
    async with running("core", **articles, **SLOW_MODEL) as build:
        await turns_a_second(build.world, 200, 1, turns=1)
        with_llm = build.process.memory_info().rss / MIB
        print(f"with an LLM's client, after 200 conversations at once: {with_llm:.0f} MiB")
    return max(*sizes, with_llm) < 1024 and sizes[-1] < 1.05 * sizes[2]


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
