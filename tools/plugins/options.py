"""The [plugins] table of baton.toml: a team's own actions, look-ups and back end."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, PlainValidator, ValidationInfo, model_validator

from baton.model import Options
from baton.orders import Backend
from baton.plugins import Action, Lookup
from baton.wording import without_blanks
from tools.plugins.fields import parameters_of
from tools.plugins.loading import load, title_of

# The built-in kinds of request are reserved too, where baton.toml is put together.
RESERVED_NAMES = ("refund", "cancel", "unclear", "shop", "model", "tracker")
WHICH_ORDER = "Which order do you mean?"


def _name(name: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_]{1,39}", name):
        raise ValueError("Name it with small letters, digits and _, such as extend_trial")
    if name in RESERVED_NAMES:
        raise ValueError("Baton uses this name itself. Choose another")
    return name


def _loaded(base: type) -> PlainValidator:
    def validate(named: object, info: ValidationInfo) -> Any:
        return load(named, base, (info.context or {}).get("folder", Path()))

    return PlainValidator(validate)


PluginName = Annotated[str, AfterValidator(_name)]


class PluginOptions(Options):
    actions: dict[PluginName, Annotated[type[Action], _loaded(Action)]] = Field(
        default_factory=dict
    )
    lookups: dict[PluginName, Annotated[type[Lookup], _loaded(Lookup)]] = Field(
        default_factory=dict
    )
    backend: Annotated[type[Backend], _loaded(Backend)] | None = None

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        if shared := self.actions.keys() & self.lookups.keys():
            raise ValueError(f"{min(shared)} names both an action and a look-up. Rename one")
        return self

    @property
    def requests(self) -> dict[str, type[Action | Lookup]]:
        """All that a customer can ask for, by intent."""
        return {**self.actions, **self.lookups}

    @property
    def writes(self) -> bool:
        return bool(self.actions or self.backend)

    @property
    def examples(self) -> dict[str, list[str]]:
        return {
            name: [title_of(plugin), *plugin.examples] for name, plugin in self.requests.items()
        }

    @property
    def sentences(self) -> dict[str, str]:
        """They join the catalogue, so that they can be reworded and translated like any other."""
        return dict(pair for each in self.requests.items() for pair in _sentences(*each))


def _sentences(name: str, plugin: type[Action | Lookup]) -> Iterator[tuple[str, str]]:
    yield f"intent.{name}", without_blanks(title_of(plugin))
    yield f"meaning.{name}", without_blanks(title_of(plugin))
    for parameter in parameters_of(plugin):
        question = without_blanks(parameter.question or f"{parameter.label}?")
        if parameter.form == "order":
            question = without_blanks(parameter.question or WHICH_ORDER)
            yield f"ask.which_{name}", question  # the key of the shop's own such questions
        yield f"{name}.ask_{parameter.name}", question
    if issubclass(plugin, Action):
        yield f"{name}.described_as", plugin.described_as
        yield f"{name}.when_done", plugin.when_done
