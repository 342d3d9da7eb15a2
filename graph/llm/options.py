"""The [llm] table of baton.toml."""

from typing import Literal

from pydantic import Field

from baton.model import Options

Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]


class ModelOptions(Options):
    timeout_seconds: float = Field(10, gt=0)  # for one call
    calls: int = Field(4, gt=0)  # for one draft
    effort: Effort | None = None  # by default, the least that the model takes
