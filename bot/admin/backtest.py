"""`baton backtest`."""

import sys
from pathlib import Path

from baton.errors import SetupError
from bot.admin.dates import Dates
from bot.admin.stored import now, open_redis
from bot.admin.terminal import print_sections
from bot.config.baton_toml import Config
from bot.config.settings import Settings
from handover.reports.backtest import backtest
from handover.reports.backtest_sections import sections, title
from handover.reports.formats import as_json as json_of
from handover.reports.requests import past_requests
from handover.reports.words import printable
from handover.storage.figures import figures
from tools.actions.ledger import CUSTOMER_WINDOW
from tools.actions.policy import Policy

USUAL_DAYS = 90


async def print_backtest(settings: Settings, file: Path, dates: Dates, *, as_json: bool) -> None:
    proposed, config = _read(file), Config.load(settings.baton_config)
    for warning in proposed.warnings:
        print(printable(f"Warning: {file}: {warning}"), file=sys.stderr)
    async with open_redis(settings) as redis:
        today = await now(redis)
        period = dates.period(today, config.hours.zone, USUAL_DAYS)
        # Earlier payments count against the limits, and later figures say how a request ended.
        read = figures(redis, period.since - CUSTOMER_WINDOW, today)
        requests = past_requests([f async for page in read for f in page if f.kind == "action"])
    result = backtest(requests, config.policy, proposed, period)
    if as_json:
        print(json_of(result), end="")
    else:
        print_sections(title(result), sections(result))


def _read(file: Path) -> Policy:
    shape = "Write it as in baton.toml, with rows such as [[policy.refund]]."
    if not file.exists():
        raise SetupError(f"{file} does not exist. Name the file that holds the new policy. {shape}")
    if file.is_dir():
        raise SetupError(f"{file} is a folder. Name the file that holds the new policy.")
    config = Config.load(file)
    if "policy" not in config.model_fields_set:
        raise SetupError(f"{file} holds no policy. {shape}")
    return config.policy
