"""The parameters of a team's action or look-up, as things that a customer can be asked for."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, TypeVar

from pydantic import BaseModel
from pydantic_core import ErrorDetails, to_jsonable_python

from baton.text import inside_a_sentence

M = TypeVar("M", bound=BaseModel)
ValueKind = Literal["choice", "number", "date", "pattern", "text", "order"]


@dataclass(frozen=True)
class Parameter:
    name: str
    label: str
    question: str
    form: ValueKind
    choices: tuple[str | int, ...] = ()
    pattern: re.Pattern[str] | None = None  # finds a value inside a sentence

    def as_declared(self, typed: str) -> str | int:
        if self.pattern:  # it was found in any case, and is checked in one
            exact = re.compile(self.pattern.pattern)
            return next(filter(exact.fullmatch, (typed, typed.upper(), typed.lower())), typed)
        return next((choice for choice in self.choices if str(choice) == typed), typed)


@cache
def parameters_of(model: type[BaseModel]) -> tuple[Parameter, ...]:
    """Raises ValueError for a field that nobody could type."""
    schema = model.model_json_schema(by_alias=False, mode="validation")
    parameters = []
    for name, field in model.model_fields.items():
        declared = schema["properties"][name]
        own = declared | declared.get("anyOf", [{}])[0]
        if reference := own.get("$ref"):
            own |= schema["$defs"][reference.rpartition("/")[2]]
        form = _form(name, own)
        if not field.description and field.is_required() and form != "order":
            raise ValueError(
                f"its field {name} has no question. Give it one, as in "
                'Field(description="How many days?")'
            )
        parameters.append(
            Parameter(
                name=name,
                label=field.title or name.replace("_", " ").capitalize(),
                question=field.description or "",
                form=form,
                choices=tuple(own.get("enum") or ([own["const"]] if "const" in own else ())),
                pattern=inside_a_sentence(own["pattern"]) if form == "pattern" else None,
            )
        )
    if sum(parameter.form == "order" for parameter in parameters) > 1:
        raise ValueError("it has two fields that are a baton.OrderId. Keep one")
    return tuple(parameters)


def order_field(model: type[BaseModel]) -> Parameter | None:
    return next((field for field in parameters_of(model) if field.form == "order"), None)


def filled(model: type[M], values: dict[str, Any]) -> M:
    """From text and by the fields' own names, whatever the model's configuration says."""
    return model.model_validate(values, strict=False, by_alias=False, by_name=True)


def as_stored(request: BaseModel) -> dict[str, Any]:
    """Not model_dump, whose aliases, exclusions and serialisers would change what is sent."""
    return {name: to_jsonable_python(getattr(request, name)) for name in type(request).model_fields}


def reason_of(fault: ErrorDetails) -> str:
    reason = fault["msg"].removeprefix("Value error, ").rstrip(".")
    return re.sub(r"^(?:Input|String|Decimal input) ", "It ", reason)


def _form(name: str, schema: dict[str, Any]) -> ValueKind:
    match schema:
        case {"enum": _} | {"const": _}:
            return "choice"
        case {"type": "integer" | "number"}:
            return "number"
        case {"format": "password"}:
            raise ValueError(f"its field {name} is a secret, which a chat cannot keep. Remove it")
        case {"format": "order"}:
            return "order"
        case {"format": "date"}:
            return "date"
        case {"type": "string", "pattern": _}:
            return "pattern"
        case {"type": "string"}:
            return "text"
    raise ValueError(
        f"its field {name} has a type that a customer cannot give. "
        "Use str, int, float, Decimal, date, baton.OrderId, a Literal or an Enum"
    )
