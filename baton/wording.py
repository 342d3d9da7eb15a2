"""Every sentence that customers and staff read comes from a catalogue.

The team's catalogue has them all. A translation has the ones that customers read, so whatever is
meant for staff stays in the team's language.
"""

import tomllib
from collections.abc import Iterable, Mapping
from copy import copy
from datetime import date, datetime
from difflib import get_close_matches
from functools import cache
from hashlib import sha256
from importlib.resources import files
from string import Formatter
from typing import Self

from babel.dates import format_date, format_skeleton, format_time, get_timezone_name
from babel.lists import format_list
from babel.numbers import format_currency

from baton.errors import SetupError
from baton.money import Money

Tables = Mapping[str, Mapping[str, str]]
TEAM = "en"
_CATALOGUES = files("baton") / "locales"
LANGUAGES = tuple(sorted({file.name.partition(".")[0] for file in _CATALOGUES.iterdir()}))


class Wording:
    def __init__(
        self,
        changes: Tables | None = None,
        translations: Mapping[str, Tables] | None = None,
        added: Mapping[str, str] | None = None,
    ) -> None:
        self._catalogues = {language: dict(_shipped(language)) for language in LANGUAGES}
        self._catalogues[TEAM] |= added or {}
        self._language = TEAM
        for language, tables in (translations or {}).items():
            self._change(f"translations.{language}", language, tables)
        self._change("wording", TEAM, changes or {})
        self.version = sha256(repr(self._catalogues).encode()).hexdigest()[:12]

    def __call__(self, key: str, /, **values: object) -> str:
        language = self._language if key in self._catalogues[self._language] else TEAM
        shown = {name: _show(value, language) for name, value in values.items()}
        return self._catalogues[language][key].format_map(shown)

    def in_language(self, language: str) -> Self:
        translated = copy(self)
        translated._language = language
        return translated

    @property
    def to_staff(self) -> Self:
        return self.in_language(TEAM)

    def has(self, key: str) -> bool:
        return key in self._catalogues[TEAM]

    def intent(self, intent: str) -> str:
        """A stored ticket may name an action that the team has since removed."""
        return self(f"intent.{intent}") if self.has(f"intent.{intent}") else intent

    def show(self, value: object) -> str:
        return _show(value, self._language)

    def with_weekday(self, day: date) -> str:
        return format_date(day, "full", locale=self._language)

    def moment(self, at: datetime) -> dict[str, str]:
        """The blanks {day}, {time} and {zone}, by the clock of its own time zone."""
        language = self._language
        return {
            "day": format_skeleton("MMMEd", at, at.tzinfo, locale=language),
            "time": format_time(at, "short", at.tzinfo, locale=language),
            "zone": get_timezone_name(at, locale=language),
        }

    def listed(self, items: Iterable[str]) -> str:
        return format_list(list(items), locale=self._language)

    def together(self, sentences: Iterable[str]) -> str:
        return self("language.between_sentences").join(filter(None, sentences))

    def paragraphs(self, texts: Iterable[str]) -> str:
        return "\n\n".join(filter(None, texts))

    def _change(self, where: str, language: str, tables: Tables) -> None:
        if language not in LANGUAGES:
            raise SetupError(f"baton.toml: {where}: the languages are {', '.join(LANGUAGES)}.")
        for key, sentence in _flatten(tables).items():
            if not self.has(key):
                near = get_close_matches(key, self._catalogues[TEAM], n=1, cutoff=0.75)
                fix = f"Did you mean {near[0]}?" if near else "Use a key from baton/locales/."
                raise SetupError(f"baton.toml: {where}.{key} is not a sentence of Baton's. {fix}")
            allowed = blanks(self._catalogues[TEAM][key])
            if not _fits(sentence, allowed):
                names = ", ".join(f"{{{name}}}" for name in sorted(allowed)) or "none"
                raise SetupError(
                    f"baton.toml: {where}.{key} has a blank that Baton cannot fill. "
                    f"The blanks it may use: {names}."
                )
            self._catalogues[language][key] = sentence


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def blanks(sentence: str) -> set[str]:
    return {name for _, name, _, _ in Formatter().parse(sentence) if name is not None}


def without_blanks(text: str) -> str:
    """As a sentence of a catalogue, in which its braces stand for themselves."""
    return text.replace("{", "{{").replace("}", "}}")


def _fits(sentence: str, allowed: set[str]) -> bool:
    try:
        return bool(sentence.format_map(dict.fromkeys(allowed, "x"))) or not allowed
    except (KeyError, ValueError, IndexError, AttributeError):
        return False


def _show(value: object, language: str) -> str:
    if isinstance(value, Money):
        return format_currency(value.amount, value.currency, locale=language)
    if isinstance(value, date):
        return format_date(value, "long", locale=language)
    return str(value)


@cache
def _shipped(language: str) -> dict[str, str]:
    """A catalogue may come in several files, such as en.toml and en.staff.toml."""
    folder = _CATALOGUES.iterdir()
    parts = sorted((part for part in folder if part.name.startswith(f"{language}.")), key=str)
    tables = (_flatten(tomllib.loads(part.read_text(encoding="utf-8"))) for part in parts)
    return {key: sentence for table in tables for key, sentence in table.items()}


def _flatten(tables: Tables) -> dict[str, str]:
    return {f"{table}.{key}": text for table, rows in tables.items() for key, text in rows.items()}
