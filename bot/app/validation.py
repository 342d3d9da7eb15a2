"""What is missing or wrong in the settings, taken together, each with its fix."""

import os
from collections.abc import Iterator
from difflib import get_close_matches
from importlib.util import find_spec

from baton.errors import SetupError
from bot.config.baton_toml import Config
from bot.config.channels import is_pattern
from bot.config.settings import Role, Settings, how_to_install
from bot.platforms.registry import DEFAULT, PLATFORMS, one_of, platform_of, turned_on
from bot.platforms.spec import PlatformSpec
from graph.requests.registry import Registry, built_in
from tools.plugins.fields import order_field


def check_settings(settings: Settings, role: Role) -> None:
    if problems := list(problems_of(settings, role)):
        raise SetupError("\n".join(problems))


def problems_of(settings: Settings, role: Role) -> Iterator[str]:
    for platform in turned_on(settings):
        yield from platform.problems(settings, role)
    if not turned_on(settings):
        first, *rest = DEFAULT.problems(settings, role)
        others = one_of(*(each.title for each in PLATFORMS if each is not DEFAULT))
        yield from (f"{first} Or set up {others} instead.", *rest)
    yield from settings.shop_problems()
    yield from settings.tracker_problems()
    yield from settings.webhook_problems()
    yield from _of_channels(settings)
    if role != "run" and not settings.redis_url:
        yield (
            f"REDIS_URL is not set, and `baton {role}` needs a Redis that all processes "
            "share. Set it, or use `baton run`, which starts its own."
        )


def check_routes(settings: Settings, config: Config) -> None:
    for channel, table in config.staff_channels.items():
        if fault := _channel_fault(settings, channel):
            raise SetupError(f'baton.toml: {table}: "{channel}" {fault}')
        if channel in settings.baton_support_channels:
            raise SetupError(
                f"baton.toml: {table}: {channel} is a support channel, so customers "
                "would be staff. Route cards to a private channel."
            )
    for route in config.routes:
        support = settings.baton_support_channels
        may_match = any(map(is_pattern, support))
        unknown = {id for id in route.support_channel if not is_pattern(id)} - set(support)
        if unknown and not may_match:
            raise SetupError(
                f"baton.toml: routes: {min(unknown)} is not in BATON_SUPPORT_CHANNELS, so "
                "its route would never match. Add it there, or correct it."
            )
    _check_names(config)


def _check_names(config: Config) -> None:
    """A rule that names an account, a tier or a category that is not there would never apply."""
    rows = [row for table in config.policy.tables.values() for row in table]
    known = {
        "account": [*config.accounts],
        "tier": sorted({account.tier for account in config.accounts.values() if account.tier}),
        "category": [*config.category_names],
    }
    named = [
        *(("routes", noun, n) for r in config.routes for noun in known for n in getattr(r, noun)),
        *(("policy", noun, getattr(row, noun)) for row in rows for noun in ("account", "tier")),
        *(("deadlines", "account", name) for name in config.deadlines.accounts),
        *(("deadlines", "tier", name) for name in config.deadlines.tiers),
    ]
    for table, noun, name in named:
        if name and name not in known[noun]:
            fix = _nearest(name, known[noun]) if known[noun] else "Add it under [accounts]."
            raise SetupError(f'baton.toml: {table}: there is no {noun} "{name}". {fix}')


def _nearest(name: str, known: list[str]) -> str:
    near = get_close_matches(name, known, n=1)
    return f"Did you mean {near[0]}?" if near else f"Use one of {', '.join(known[:40])}."


def _of_channels(settings: Settings) -> Iterator[str]:
    staff, support = settings.baton_staff_channel, settings.baton_support_channels
    if staff and (fault := _channel_fault(settings, staff)):
        yield f'BATON_STAFF_CHANNEL: "{staff}" {fault}'
    elif not staff and (chats := _with_channels(settings)):
        how = chats[0].channel_help
        yield f"BATON_STAFF_CHANNEL must name the channel for staff's cards. {how}"
    elif not staff and not settings.baton_api_staff_token:
        yield (
            "BATON_API_STAFF_TOKEN is not set and there is no staff channel, so nobody could "
            "decide anything. Set it."
        )
    for channel in support:
        if not is_pattern(channel) and (fault := _channel_fault(settings, channel)):
            yield f'BATON_SUPPORT_CHANNELS: "{channel}" {fault}'
    if staff in support:
        yield (
            "BATON_STAFF_CHANNEL is also in BATON_SUPPORT_CHANNELS, so customers would be "
            "staff. Give staff a private channel of their own."
        )


def _channel_fault(settings: Settings, channel: str) -> str | None:
    in_use = _with_channels(settings)
    if not in_use:
        chats = one_of(*(each.title for each in PLATFORMS if each.channel_example))
        return (
            f"is a channel, and the API has none. Set up {chats}, or remove the channel. "
            "A topic with no channel cannot be confidential."
        )
    if (owner := platform_of(channel, settings)) is None:
        return " ".join(["is no id.", *(each.channel_help for each in in_use)])
    if owner in in_use:
        return None
    return (
        f"is {owner.title}'s, and {owner.main_variable} is not set. "
        f"Set up {owner.title}, or name a channel in {in_use[0].title}."
    )


def _with_channels(settings: Settings) -> list[PlatformSpec]:
    return [each for each in turned_on(settings) or [DEFAULT] if each.channel_example]


def check_kinds(settings: Settings, config: Config) -> None:
    """What depends on the kinds of request that this desk has."""
    has_shop = config.has_shop(settings)
    known = [*Registry(frozenset() if has_shop else None), *config.own_examples]
    named = [("routes", intent) for route in config.routes for intent in route.intent]
    named += [("categories", i) for each in config.categories.values() for i in each.intents]
    for table, intent in (pair for pair in named if pair[1] not in known):
        if intent in built_in():
            raise SetupError(
                f"baton.toml: {table}: {intent} needs a shop, so it would never "
                "match. Set BATON_ORDERS, or remove it."
            )
        fix = _nearest(intent, known)
        raise SetupError(f'baton.toml: {table}: "{intent}" is no kind of request. {fix}')
    for name, plugin in config.plugins.requests.items():
        if (field := order_field(plugin)) and not has_shop:
            raise SetupError(
                f"baton.toml: plugins: the field {field.name} of {name} is a baton.OrderId, "
                "and no shop is connected to say whose an order is. Set BATON_ORDERS or "
                "plugins.backend."
            )
    for name in config.desk.card_lookups:
        lookup = config.plugins.lookups.get(name)
        if lookup is None or any(field.is_required() for field in lookup.model_fields.values()):
            raise SetupError(
                f'baton.toml: desk.card_lookups: "{name}" is not a look-up that asks for nothing. '
                "Name one from [plugins.lookups] or [mcp]."
            )


def check_mcp(config: Config) -> None:
    if config.mcp and not find_spec("mcp"):
        raise SetupError(f"[mcp] needs Baton's mcp extra. {how_to_install('mcp')}")
    for name, server in config.mcp.items():
        for variable in filter(None, (server.token, *server.env)):
            if not os.environ.get(variable):
                raise SetupError(f"baton.toml: mcp.{name} needs {variable}. Set it in .env.")
