"""What `baton init` needs to know, from flags, from a terminal, or by default."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar
from zoneinfo import available_timezones

import typer

from bot.config.knowledge import split_sources
from bot.config.settings import shop_named
from bot.platforms.registry import PLATFORMS, one_of

T = TypeVar("T")
NAMES = [platform.name for platform in PLATFORMS]
NONE = "none"


@dataclass(frozen=True)
class InitAnswers:
    platforms: tuple[str, ...]
    orders: str | None
    knowledge: str | None
    zone: str
    url: str | None


def gather(flags: dict[str, str | None], url: str | None, *, ask: bool) -> InitAnswers:
    def answer(flag: str, question: str, default: str, read: Callable[[str], T]) -> T:
        given = flags[flag]
        while True:
            typed = typer.prompt(question, default) if ask and given is None else given or default
            try:
                return read(typed.strip())
            except ValueError as error:
                if given is not None or not ask:
                    raise typer.BadParameter(str(error), param_hint=f"--{flag}") from None
                typer.echo(error)

    return InitAnswers(
        answer("platform", f"Where do customers write: {', '.join(NAMES)}?", NAMES[0], _platforms),
        answer("orders", "Where are your orders: shopify, stripe, demo or a URL?", NONE, _orders),
        answer(
            "knowledge", "Where are your help articles: files, folders or URLs?", NONE, _knowledge
        ),
        answer("zone", "What is your team's time zone, such as Europe/London?", "UTC", _zone),
        url,
    )


def _platforms(typed: str) -> tuple[str, ...]:
    named = tuple(word for word in typed.lower().replace(",", " ").split() if word != "and")
    if not named or set(named) - set(NAMES):
        raise ValueError(f"Give {one_of(*NAMES)}, or several with commas.")
    return named


def _orders(typed: str) -> str | None:
    return None if typed.lower() == NONE else shop_named(typed)


def _knowledge(typed: str) -> str | None:
    if typed.lower() == NONE:
        return None
    sources = split_sources(typed)
    for path in (each for each in sources if isinstance(each, Path)):
        if not path.exists():
            raise ValueError(
                f"{path} does not exist. Give files, folders or https:// addresses, or none."
            )
    return ",".join(map(str, sources)) or None


def _zone(typed: str) -> str:
    zones = {zone.lower(): zone for zone in available_timezones()}
    if (zone := zones.get(typed.lower().replace(" ", "_"))) is None:
        raise ValueError("There is no such time zone. Give one like Europe/London.")
    return zone
