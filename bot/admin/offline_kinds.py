"""A desk's kinds of request, for commands that read messages and must call no plugin."""

from collections.abc import Awaitable, Callable
from typing import NoReturn

from baton.errors import Unavailable
from baton.orders import EVERYTHING
from bot.config.baton_toml import Config
from graph.requests.own import OwnRequest
from graph.requests.registry import Registry
from graph.requests.topic import Topic
from tools.calls.dependency import Dependency


def offline_kinds(config: Config, *, has_shop: bool) -> Registry:
    plugins = config.plugins.requests.items()
    own = [OwnRequest(name, plugin, _NeverCalled()) for name, plugin in plugins]
    topics = [Topic(name, options) for name, options in config.topics.items()]
    return Registry(EVERYTHING if has_shop else None, [*own, *topics])


class _NeverCalled(Dependency):
    def __init__(self) -> None:
        pass

    async def read(self, call: Callable[[], Awaitable[object]]) -> NoReturn:
        raise Unavailable("a plugin is not called for a single message")
