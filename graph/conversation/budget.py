"""The most that a conversation may use before the monitor hands it over."""

from pydantic import Field

from baton.model import Options


class Budget(Options):
    steps: int = Field(8, gt=0)  # nodes in one turn
    seconds: float = Field(60, gt=0)  # for one turn
    tokens: int = Field(100_000, gt=0)  # in one ticket
