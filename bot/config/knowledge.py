"""The settings that name the sources of help articles."""

import os
import re
from collections.abc import Callable
from pathlib import Path

import httpx

_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_CREDENTIALS = re.compile(r"://(?:[^/\s,]*|[^/\s,:]*:(?!\d+[/,])\S*)@")
EVERY_SOURCE = ""


def split_sources(typed: str) -> list[Path | str]:
    """Paths, and addresses as strings. A comma stays in a path that exists with it."""
    if _CREDENTIALS.search(typed):
        raise ValueError("An address may not hold a name or a password. Baton reads public sites.")
    pieces, sources = typed.split(","), list[Path | str]()
    while pieces:
        joined = {end: ",".join(pieces[:end]).strip() for end in range(len(pieces), 1, -1)}
        # Path's own method would raise for a name that is too long.
        end = next((end for end in joined if os.path.exists(from_home(joined[end]))), 1)  # noqa: PTH110
        named, pieces = ",".join(pieces[:end]).strip(), pieces[end:]
        if named:
            sources.append(web_address(named) if "://" in named else from_home(named))
    return list(dict.fromkeys(sources))


def for_each_source(typed: str, check: Callable[[str], str], sources: str | None) -> dict[str, str]:
    """From `SOURCE=VALUE,SOURCE=VALUE`. A `VALUE` alone is for every other source."""
    known = {source_key(each) for each in split_sources(sources or "") if isinstance(each, Path)}
    values = {}
    while typed := typed.strip(", "):
        # A comma ends a value, but may be a part of a path.
        source, _, rest = typed.partition("=")
        if (
            "=" in typed
            and "://" not in source
            and ("," not in source or source_key(source) in known)
        ):
            if sources and source_key(source) not in known:
                raise ValueError(
                    f"{source} is not a file or folder in BATON_KNOWLEDGE. Correct it."
                )
            key, typed = source_key(source), rest
        else:
            key = EVERY_SOURCE
        value, _, typed = typed.partition(",")
        values[key] = check(value.strip())
    return values


def base_address(typed: str) -> str:
    if re.search("[?#]", web_address(typed)):
        raise ValueError("A base address has no ? or #. Give one such as https://example.com/docs.")
    return typed


def generator_named(typed: str) -> str:
    from tools.knowledge.sources.generators import GENERATORS  # Its package loads the model's code.

    if typed.lower() not in GENERATORS:
        raise ValueError(f"Use one of {', '.join(GENERATORS)}.")
    return typed.lower()


def source_key(path: Path | str) -> str:
    return str(from_home(str(path).strip()).absolute())


def web_address(typed: str) -> str:
    try:
        url = httpx.URL(typed)
        is_sound = _ADDRESS.match(typed) and url.host and not url.userinfo and " " not in typed
    except (httpx.InvalidURL, ValueError):
        is_sound = False
    if not is_sound:
        raise ValueError(
            "Give each address in full, such as https://help.example.com, with commas."
        )
    return typed


def from_home(typed: str | Path) -> Path:
    """No shell expands ~ in .env. Path's own method would raise for an unknown user."""
    return Path(os.path.expanduser(typed))  # noqa: PTH111
