"""What a check of `baton doctor` finds, and how a check is run so that it always ends."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

from baton.errors import BatonError

SECONDS = 30.0  # for each check, and they run at once


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "warning", "FAILED", "skipped"]
    text: str


Findings = AsyncIterator[Finding]
ok, warning = partial(Finding, "ok"), partial(Finding, "warning")
failure, skipped = partial(Finding, "FAILED"), partial(Finding, "skipped")


async def waiting_for_settings() -> Findings:
    yield skipped("Fix its settings first.")


async def collect(check: Findings, fix: str) -> list[Finding]:
    """`fix` is for a fault that names none of its own."""
    found = []
    try:
        async with asyncio.timeout(SECONDS):
            async for finding in check:
                found.append(finding)
    except TimeoutError:
        found.append(failure(f"No answer in {SECONDS:g} s. {fix}"))
    except BatonError as fault:
        said = str(fault)
        found.append(failure(said if said.endswith(".") else f"{said.rstrip('. ')}. {fix}"))
    except Exception as error:  # A team's own code may raise anything, and quote anything.
        found.append(failure(f"The check stopped with {type(error).__name__}. {fix}"))
    return found
