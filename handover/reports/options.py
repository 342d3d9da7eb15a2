"""The [report] table of baton.toml."""

from decimal import Decimal
from typing import Annotated, Literal, get_args

from pydantic import Field, field_validator

from baton.model import Options

Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)


class ReportOptions(Options):
    weekly: bool = True  # whether staff get the weekly post
    weekday: Weekday = "monday"
    hour: int = Field(9, ge=0, le=23)  # in the team's time zone
    prices: dict[str, Annotated[Decimal, Field(ge=0)]] = {}  # for a million tokens, by model
    currency: str = Field("USD", pattern=r"^[A-Z]{3}$")  # of the prices

    @field_validator("weekday", mode="before")
    @classmethod
    def _in_full(cls, typed: object) -> object:
        return next((day for day in WEEKDAYS if str(typed).lower() in (day, day[:3])), typed)
