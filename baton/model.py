"""The two bases of Baton's data: stored values, and settings that people write."""

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    """Immutable. Unknown fields are ignored, so an older release reads what a newer one wrote."""

    model_config = ConfigDict(frozen=True)


class Options(BaseModel):
    """A table of baton.toml. An unknown key is a mistake, and is reported."""

    model_config = ConfigDict(frozen=True, extra="forbid")
