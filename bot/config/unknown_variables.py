"""Variables that were meant for Baton, and that it would not read."""

import os
import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from io import StringIO
from pathlib import Path

from dotenv import dotenv_values

from baton.errors import SetupError

ENV_FILE = Path(".env")
# Kubernetes sets these in every pod, for each service named baton or baton-something.
_SERVICE_LINK = re.compile(
    r"\w+_(SERVICE_HOST|SERVICE_PORT\w*|PORT_\d+_(TCP|UDP|SCTP)\w*)=.*|\w+_PORT=(tcp|udp|sctp)://.*"
)
# One line, or several where a quoted value goes on.
_STATEMENT = re.compile(r"""(?m)^(?:[^\n=#]*=[ \t]*(["'])(?s:\\.|(?!\1)[^\\])*\1)?.*""")
TYPO_LIKENESS = 0.88  # REDIS_ULR is this like REDIS_URL, and SLACK_USER_TOKEN is less like ours


def read_env_file() -> str:
    try:
        text = ENV_FILE.read_text(encoding="utf-8-sig") if ENV_FILE.is_file() else ""
        if "\0" not in text:  # UTF-16 has them
            return text
    except OSError as error:
        raise SetupError(
            f"Cannot read .env ({error.strerror}). Run Baton as the file's owner."
        ) from None
    except UnicodeDecodeError:
        pass
    raise SetupError(".env is not UTF-8 text. Save it again as UTF-8.")


def variables_in(text: str) -> dict[str, str | None]:
    values = dotenv_values(stream=StringIO(text), interpolate=False)
    return {name.upper(): value for name, value in values.items()}


def unread_variables(known: Collection[str]) -> Iterator[str]:
    """Each with its fix. Values are never quoted, since they may be secrets."""
    in_file = variables_in(text := read_env_file())
    given = {name.upper(): value for name, value in os.environ.items()} | in_file
    for name, value in given.items():
        if name in known or _SERVICE_LINK.fullmatch(f"{name}={value}"):
            continue
        where = ".env" if name in in_file else "the environment"
        if name.startswith("BATON_"):
            yield f"{name}, in {where}: There is no such setting. {_advice(name, known)}"
        elif name in in_file and (meant := _typo_of(name, known)) and meant not in given:
            yield (
                f"{name}, in .env: There is no such setting. Did you mean {meant}? If it is "
                f"another program's, add the line {meant}= to say so."
            )
    yield from _lost_lines(text, known)


def _advice(name: str, known: Collection[str]) -> str:
    # The prefix that most of them share would make any two look alike.
    by_stem = {each.removeprefix("BATON_"): each for each in known}
    stem = name.removeprefix("BATON_")
    near = get_close_matches(stem, by_stem, 1, 0.7) or [each for each in by_stem if stem in each]
    if near:
        return f"Did you mean {by_stem[near[0]]}?"
    return "Remove it, or use one that docs/reference/configuration.md lists."


def _typo_of(name: str, known: Collection[str]) -> str | None:
    alike = [each for each in known if each[0] == name[0] and "_" in each]
    return next(iter(get_close_matches(name, alike, 1, TYPO_LIKENESS)), None)


def _lost_lines(text: str, known: Collection[str]) -> Iterator[str]:
    """python-dotenv skips a line that it cannot parse, so each is given to it alone."""
    filled = set()
    for statement in _STATEMENT.finditer(text):
        number = text.count("\n", 0, statement.start()) + 1
        name, value = next(iter(variables_in(statement[0]).items()), ("", None))
        if value is None and not statement[0].lstrip().startswith("#"):
            if ours := [word for word in re.findall(r"\w+", statement[0]) if word in known]:
                yield (
                    f".env, line {number} cannot be read. Write it as {ours[0]}=value, and close "
                    "any quote."
                )
        elif name not in known:
            continue
        elif not value and name in filled:
            yield f".env, line {number} empties {name}, which an earlier line sets. Remove one."
        elif value:
            filled.add(name)
            if value.startswith(("“", "‘", "„")):
                yield f".env, line {number}: {name} is in curly quotes. Use straight ones, or none."
