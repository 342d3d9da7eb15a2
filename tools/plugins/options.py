"""The [plugins] table of baton.toml."""

from baton.model import Options


class PluginOptions(Options):
    actions: tuple[str, ...] = ()
    lookups: tuple[str, ...] = ()
    backend: str | None = None
