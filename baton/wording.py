"""Every sentence that customers and staff read comes from a catalogue."""

import tomllib
from collections.abc import Iterable, Mapping
from datetime import date
from hashlib import sha256
from importlib.resources import files
from string import Formatter

from babel.dates import format_date
from babel.lists import format_list
from babel.numbers import format_currency

from baton.errors import SetupError
from baton.money import Money

LOCALE = "en_US"


class Wording:
    def __init__(self, changes: Mapping[str, Mapping[str, str]] | None = None) -> None:
        catalogue = (files("baton") / "locales" / "en.toml").read_text(encoding="utf-8")
        self._sentences = _flatten(tomllib.loads(catalogue))
        for key, sentence in _flatten(changes or {}).items():
            self._check(key, sentence)
            self._sentences[key] = sentence

    def __call__(self, key: str, /, **values: object) -> str:
        shown = {name: self.show(value) for name, value in values.items()}
        return self._sentences[key].format_map(shown)

    @property
    def version(self) -> str:
        return sha256(repr(self._sentences).encode()).hexdigest()[:12]

    def has(self, key: str) -> bool:
        return key in self._sentences

    def show(self, value: object) -> str:
        if isinstance(value, Money):
            return format_currency(value.amount, value.currency, locale=LOCALE)
        if isinstance(value, date):
            return format_date(value, "long", locale=LOCALE)
        return str(value)

    def listed(self, items: Iterable[str]) -> str:
        return format_list(list(items), locale=LOCALE)

    def _check(self, key: str, sentence: str) -> None:
        if key not in self._sentences:
            raise SetupError(
                f"baton.toml: wording.{key} is not a sentence of Baton's. "
                "Use a key from baton/locales/en.toml."
            )
        allowed = _blanks(self._sentences[key])
        try:
            fits = _blanks(sentence) <= allowed
        except ValueError:
            fits = False
        if not fits:
            blanks = ", ".join(f"{{{name}}}" for name in sorted(allowed)) or "none"
            raise SetupError(
                f"baton.toml: wording.{key} has a blank that Baton cannot fill. "
                f"The blanks it may use: {blanks}."
            )


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def _flatten(tables: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    return {f"{table}.{key}": text for table, rows in tables.items() for key, text in rows.items()}


def _blanks(sentence: str) -> set[str]:
    return {name for _, name, _, _ in Formatter().parse(sentence) if name is not None}
