"""Whether a tool's schema fits what baton.toml says of it, and whether it has changed."""

import json
from collections.abc import Iterator
from hashlib import sha256
from typing import Any

from tools.mcp.options import ToolOptions

Json = dict[str, Any]
TAKEN_AS = {
    "text": {"string"},
    "date": {"string"},
    "integer": {"integer", "number"},
    "number": {"number"},
}
_PROSE = ("description", "title")


def misfits(schema: Json, options: ToolOptions) -> Iterator[str]:
    properties = schema.get("properties") or {}
    given = dict.fromkeys(options.bind, "text") | {k: a.type for k, a in options.asked.items()}
    others = f", only {', '.join(properties)}" if properties else ""
    for name in (*given, *options.fixed):
        if name not in properties:
            yield f"it has no argument {name}{others}"
        elif (
            name in given
            and (types := _types(properties[name]))
            and not types & TAKEN_AS[given[name]]
        ):
            yield f"its argument {name} is {' or '.join(sorted(types))}, and not {given[name]}"
    for name in schema.get("required") or ():
        if name not in given and name not in options.fixed:
            yield f"it requires {name}, which is in none of bind, fixed and ask"


def digest(schema: Json) -> str:
    """A new description is no change."""
    return sha256(json.dumps(_bare(schema), sort_keys=True).encode()).hexdigest()[:12]


def _bare(node: object) -> object:
    if isinstance(node, dict):
        return {k: _bare(v) for k, v in node.items() if not (k in _PROSE and isinstance(v, str))}
    return [*map(_bare, node)] if isinstance(node, list) else node


def _types(declared: object) -> set[str]:
    """Empty where the schema does not say."""
    if not isinstance(declared, dict):
        return set()
    own = declared.get("type") or []
    alternatives = (_types(each) for each in declared.get("anyOf") or ())
    return set([own] if isinstance(own, str) else own).union(*alternatives) - {"null"}
