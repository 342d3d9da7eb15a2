"""The [understanding] table of baton.toml."""

import re

from pydantic import Field, field_validator

from baton.model import Options
from baton.text import inside_a_sentence


class UnderstandingOptions(Options):
    order_pattern: str | None = None  # matches one whole order number, in any case
    examples: dict[str, list[str]] = Field(default_factory=dict)  # for the built-in kinds

    @field_validator("order_pattern")
    @classmethod
    def _matches_something(cls, source: str | None) -> str | None:
        if source is None:
            return None
        fix = "Write it in single quotes, such as 'SO-\\d{6}'"
        try:
            compiled = compile_order_pattern(source)
        except re.error as error:
            raise ValueError(f"This is not a regular expression ({error.msg}). {fix}") from None
        if compiled.fullmatch(""):
            raise ValueError(f"This matches an empty text, so any message would fit. {fix}")
        return source


def compile_order_pattern(source: str) -> re.Pattern[str]:
    return inside_a_sentence(source, re.ASCII)
