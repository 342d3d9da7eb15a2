"""How baton.toml names people, and gives one value or several."""

import re
from typing import Annotated, TypeVar

from pydantic import AfterValidator, BeforeValidator

T = TypeVar("T")
OneOrMore = Annotated[
    tuple[T, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]
_ADDRESS_OR_ID = re.compile(r"[^@\s,;<>]+@[^@\s,;<>]+|[A-Z]+|[\w:-]*[0-9:][\w:-]*")


def folded(name: str) -> str:
    """Capitals matter in an id, and not in an address."""
    return name.lower() if "@" in name else name


def _names_one_person(name: str) -> str:
    """A name that matches nobody would leave a request that nobody may decide."""
    if not _ADDRESS_OR_ID.fullmatch(name):
        raise ValueError(
            f'"{name}" is not one member id or e-mail address. '
            'Write them like ["U0123ABCD", "dana@example.com"]'
        )
    return name


OnePerson = Annotated[str, AfterValidator(_names_one_person)]
Named = OneOrMore[OnePerson]
