"""The Baton under test: its Redis, its listener and its workers, in a folder of their own."""

import asyncio
import json
import os
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from textwrap import dedent

from dotenv import dotenv_values
from redis.asyncio import Redis

import bot
from baton.errors import SetupError
from bot.config.settings import Settings
from bot.lab.chaos.environment import Environment
from bot.lab.chaos.plan import Plan
from bot.lab.chaos.processes import Process
from bot.lab.chaos.roles import FINANCE, GROUP_OVER, LEAD, TWO_OVER
from bot.lab.chaos.timing import LEASE, MODEL_TIMEOUT, SHOP_SETTLES, SHOP_TIMEOUT, Timers
from bot.runtime.store.private_server import HOW_TO_INSTALL, server_program
from tools.language.embeddings import Embedder

READY = "Baton is ready"
USER_SETTING_PREFIXES = (
    "BATON_",
    "SLACK_",
    "TEAMS_",
    "LLM_",
    "OPENAI_",
    "STRIPE_",
    "LANGSMITH_",
    "LANGCHAIN_",
)


@dataclass(frozen=True)
class Fleet:
    redis: Process
    listener: Process
    workers: list[Process]

    @property
    def processes(self) -> list[Process]:
        return [self.redis, self.listener, *self.workers]


@asynccontextmanager
async def running_fleet(plan: Plan, env: Environment, folder: Path) -> AsyncIterator[Fleet]:
    (folder / "baton.toml").write_text(
        _baton_toml(plan) + deadlines_table(plan.timers) + route_tables(env)
    )

    def environment(name: str) -> dict[str, str]:
        return variables(name, plan, env, folder)

    def follow_listener(ready_line: str | None) -> None:
        port = ready_line and json.loads(ready_line)["port"]
        env.listening_at(f"http://127.0.0.1:{port}" if port else None)

    fleet = Fleet(
        redis_process(plan, folder),
        Process("web", [*plan.baton, "web"], environment("web"), folder, READY, follow_listener),
        [
            Process(name, [*plan.baton, "worker"], environment(name), folder, READY)
            for name in (f"worker-{number + 1}" for number in range(plan.workers))
        ],
    )
    async with AsyncExitStack() as stack:
        for process in fleet.processes:
            stack.push_async_callback(process.close)
        await fleet.redis.start()
        if plan.checkpointer == "search":
            await _check_modules(redis_address(folder))
        async with asyncio.TaskGroup() as starting:
            for process in (fleet.listener, *fleet.workers):
                starting.create_task(process.start())
        await env.install()
        yield fleet


def variables(name: str, plan: Plan, env: Environment, folder: Path) -> dict[str, str]:
    """The environment variables of the process with this name."""
    redis = {"REDIS_URL": redis_address(folder)}
    return _inherited() | env.settings(name) | _settings(plan) | redis


def redis_process(plan: Plan, folder: Path) -> Process:
    command = _redis_command(plan, folder)
    return Process("redis", command, _inherited(), folder, "(?i)ready to accept")


def redis_address(folder: Path) -> str:
    return f"unix://{folder}/redis.sock"


def fetch_model() -> None:
    """The workers are kept from any proxy, which they may need for their first download."""
    if any(map(_is_proxy, os.environ)) and not _model_dir():
        Embedder.load()


def _model_dir() -> str:
    """The one setting of the user's that a run needs, on a host with no internet."""
    given: Mapping[str, str | None] = {}
    with suppress(OSError, UnicodeDecodeError):
        given = dotenv_values(".env", encoding="utf-8-sig")
    folder = os.environ.get("BATON_MODEL_DIR") or given.get("BATON_MODEL_DIR")
    return str(Path(folder).resolve()) if folder else ""


def _baton_toml(plan: Plan) -> str:
    timers = plan.timers
    return dedent(f"""\
        [worker]
        lease_seconds = {LEASE}

        [shop]
        timeout_seconds = {SHOP_TIMEOUT}
        settle_seconds = {SHOP_SETTLES}

        [tracker]
        timeout_seconds = {SHOP_TIMEOUT}
        settle_seconds = {SHOP_SETTLES}
        poll_seconds = 1

        [webhooks]
        timeout_seconds = {SHOP_TIMEOUT}

        [llm]
        timeout_seconds = {MODEL_TIMEOUT}

        [policy]
        daily_cap = {{ USD = {plan.daily_cap} }}

        [desk]
        confirmation_hours = {timers.confirmation / 3600}
        nudge_hours = {timers.nudge / 3600}
        close_hours = {timers.close / 3600}
        offer_minutes = {timers.offer / 60}

        [plugins.actions]
        voucher = "bot.lab.chaos.voucher:Voucher"

        [approvals]
        approver_hours = {timers.approver / 3600}
        two_people_over = {{ USD = {TWO_OVER} }}

        [[approvals.groups]]
        name = "Finance"
        currency = "USD"
        over = {GROUP_OVER}
        members = {json.dumps([member.email for member in FINANCE])}
    """)


def deadlines_table(timers: Timers) -> str:
    return dedent(f"""
        [deadlines]
        first_response = {{ high = {timers.deadline / 60} }}
        approval = {{ high = {timers.deadline / 60} }}
        warn_at = {timers.warning / timers.deadline}
        escalate_to = "{LEAD.email}"
        quiet_owner = {timers.quiet_owner / 60}
    """)


def route_tables(env: Environment) -> str:
    return "".join(
        f'\n[[routes]]\nchannel = "{staff}"\nsupport_channel = {json.dumps(support)}\n'
        for staff, support in env.routes.items()
    )


def _inherited() -> dict[str, str]:
    kept = {
        name: value
        for name, value in os.environ.items()
        if not (
            name.upper().startswith(USER_SETTING_PREFIXES) or name.lower() in Settings.model_fields
        )
        and not _is_proxy(name)
    }
    # They run in another folder, and must still be this same Baton.
    search_path = [str(Path(bot.__file__).resolve().parents[1]), kept.get("PYTHONPATH")]
    return kept | {"PYTHONPATH": os.pathsep.join(filter(None, search_path))}


def _is_proxy(variable: str) -> bool:
    return variable.lower() in ("http_proxy", "https_proxy", "all_proxy")


def _settings(plan: Plan) -> dict[str, str]:
    return {
        "BATON_AUTO_APPROVE": "true",
        "BATON_KNOWLEDGE": str(files("tools") / "sample_help"),
        "BATON_MODEL_DIR": _model_dir(),
        "BATON_CHECKPOINTER": plan.checkpointer,
        "BATON_RATE_LIMIT": "1000",  # scripted staff work faster than people
        "BATON_HOST": "127.0.0.1",
        "PORT": "0",
    }


def _redis_command(plan: Plan, folder: Path) -> list[str]:
    try:
        program = server_program()
    except SetupError:
        raise SetupError(
            "`baton chaos` starts a Redis of its own, and there is no redis-server or "
            f"valkey-server on PATH. {HOW_TO_INSTALL}"
        ) from None
    return [
        *(program, "--port", "0", "--unixsocket", f"{folder}/redis.sock"),
        *("--appendonly", "yes", "--appendfsync", "always", "--save", ""),
        *(word for path in plan.redis_modules for word in ("--loadmodule", str(path.resolve()))),
    ]


async def _check_modules(redis_url: str) -> None:
    async with Redis.from_url(redis_url, decode_responses=True) as redis:
        loaded = {module["name"] for module in await redis.module_list()}
    needed = {"ReJSON": "JSON", "search": "Search"}
    if missing := [title for name, title in needed.items() if name not in loaded]:
        raise SetupError(
            f"The search saver needs Redis's JSON and Search modules, and {' and '.join(missing)} "
            f"{'are' if missing[1:] else 'is'} not loaded. Name their files, as in --redis-module "
            "/path/to/rejson.so --redis-module /path/to/redisearch.so, or use --checkpointer core."
        )
