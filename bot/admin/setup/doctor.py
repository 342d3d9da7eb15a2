"""`baton doctor`: runs every check at once, and prints what each has found."""

import asyncio
import shutil
import sys
import textwrap
from collections.abc import AsyncIterator, Collection, Iterator

import typer

from baton.errors import SetupError
from baton.wording import counted
from bot.admin.setup.checks.connections import check_mcp_servers, check_tracker, check_webhooks
from bot.admin.setup.checks.files import PartialConfig, check_plugins, check_policy, check_variables
from bot.admin.setup.checks.llm import check_llm
from bot.admin.setup.checks.models import check_knowledge, check_local_model
from bot.admin.setup.checks.shop import check_shop
from bot.admin.setup.checks.storage import check_redis, client_for, no_server
from bot.config.baton_toml import Config
from bot.config.findings import Finding, Findings, collect, waiting_for_settings
from bot.config.secrets import without_secrets
from bot.config.settings import Settings
from bot.config.unknown_variables import read_env_file
from bot.platforms.registry import PLATFORMS, channels_on, turned_on
from bot.platforms.spec import PlatformSpec
from handover.reports.words import printable

COLOURS = {"ok": "green", "warning": "yellow", "FAILED": "red", "skipped": "bright_black"}
MARGIN = 11
FIXES = {  # for a fault that names none
    "Variables": "Check .env.",
    "baton.toml": "Check that each module under [plugins] can be imported, and waits for nothing.",
    **{p.title: f"Check the network, and {p.api_variable} if you have set it." for p in PLATFORMS},
    "Redis": "Check REDIS_URL, and that the server is running.",
    "Shop": "Check BATON_ORDERS and its credentials, and that the shop is up.",
    "Model": "Run `baton fetch-model FOLDER`, and set BATON_MODEL_DIR to that folder.",
    "LLM": "Check LLM_MODEL, and that its provider is up.",
    "Knowledge": "Check the sources in BATON_KNOWLEDGE.",
    "Policy": "Check [policy] in baton.toml.",
    "Plugins": "Check [plugins] in baton.toml.",
    "Tracker": "See docs/guides/trackers.md.",
    "Webhooks": "Check BATON_WEBHOOK_URL.",
    "MCP": "Check [mcp] in baton.toml.",
}


async def examine(order_id: str | None) -> bool:
    """Whether nothing failed."""
    read_env_file()  # nothing can be checked with a .env that cannot be read
    settings, wrong = Settings.as_far_as_valid()
    levels = []
    async for title, findings in _findings(settings, wrong, order_id):
        if findings:
            typer.secho(title, bold=True)
        for finding in findings:
            _print(finding, settings)
            levels.append(finding.level)
    failures, warnings = levels.count("FAILED"), levels.count("warning")
    then = "Fix what failed, and run this again." if failures else "Baton is ready to run."
    typer.echo(f"\n{counted(failures, 'failure')}, {counted(warnings, 'warning')}. {then}")
    return not failures


async def _findings(
    settings: Settings, wrong: dict[str, str], order_id: str | None
) -> AsyncIterator[tuple[str, list[Finding]]]:
    tables = PartialConfig()
    yield "Variables", await collect(check_variables(settings, wrong), FIXES["Variables"])
    yield "baton.toml", await collect(tables.check(settings), FIXES["baton.toml"])
    checks = dict(_checks(settings, wrong, tables, order_id))
    running = {title: asyncio.create_task(collect(checks[title], FIXES[title])) for title in checks}
    for title, task in running.items():
        yield title, await task


def _checks(
    settings: Settings, wrong: Collection[str], tables: PartialConfig, order_id: str | None
) -> Iterator[tuple[str, Findings]]:
    config = tables.config

    def unless_wrong(check: Findings, *prefixes: str, blocked: bool = False) -> Findings:
        """A wrong address was replaced by its default, which is not the server that was meant."""
        is_blocked = blocked or any(name.startswith(prefixes) for name in wrong)
        return waiting_for_settings() if is_blocked else check

    for platform in turned_on(settings):
        check = _check_platform(platform, settings, config)
        yield platform.title, unless_wrong(check, f"{platform.name.upper()}_")
    yield "Redis", unless_wrong(check_redis(settings, config), "REDIS_")
    shop = check_shop(settings, config, order_id)
    lacks_plugins, lacks_policy = "plugins" in tables.unread, "policy" in tables.unread
    lacks_shop = bool(settings.shop_problems()) or (lacks_plugins and not settings.has_real_shop)
    yield "Shop", unless_wrong(shop, "BATON_ORDERS", "SHOPIFY_", "STRIPE_", blocked=lacks_shop)
    yield "Model", check_local_model(settings)
    yield "LLM", check_llm(settings, config)
    yield "Knowledge", unless_wrong(check_knowledge(settings), "BATON_KNOWLEDGE")
    yield "Policy", unless_wrong(check_policy(settings, config), blocked=lacks_policy)
    yield "Plugins", unless_wrong(check_plugins(config), blocked=lacks_plugins)
    lacks_tracker, lacks_receiver = settings.tracker_problems(), settings.webhook_problems()
    yield "Tracker", unless_wrong(check_tracker(settings), blocked=bool(lacks_tracker))
    yield "Webhooks", unless_wrong(check_webhooks(settings), blocked=bool(lacks_receiver))
    yield "MCP", check_mcp_servers(settings, config)


async def _check_platform(platform: PlatformSpec, settings: Settings, config: Config) -> Findings:
    try:
        redis = client_for(settings)
    except SetupError:  # its own check says why
        redis = no_server()
    async with redis:
        if findings := platform.diagnose(settings, channels_on(platform, settings, config), redis):
            async for finding in findings:
                yield finding


def _print(finding: Finding, settings: Settings) -> None:
    lines = printable(without_secrets(finding.text, settings)).splitlines()
    if sys.stdout.isatty():
        width = max(min(shutil.get_terminal_size().columns, 120) - MARGIN, 20)
        whole_words = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
        lines = [part for line in lines for part in whole_words.wrap(line)]
    label = typer.style(f"  {finding.level}".ljust(MARGIN), COLOURS[finding.level])
    typer.echo(label + f"\n{' ' * MARGIN}".join(lines))
