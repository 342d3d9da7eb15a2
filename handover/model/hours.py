"""Business hours, and time counted in them."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from itertools import count, takewhile
from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import AfterValidator, field_validator

from baton.model import Options
from handover.model.names import OneOrMore

DAY, MINUTE = timedelta(days=1), timedelta(minutes=1)
ALL_DAY = ("00:00-24:00",)
_PERIOD = re.compile(r"\s*([01]?\d|2[0-3]):([0-5]\d)\s*[-–]\s*([01]?\d|2[0-4]):([0-5]\d)\s*")


def _since_midnight(period: str) -> tuple[timedelta, timedelta]:
    """A period that ends before it starts runs on into the next day."""
    if (match := _PERIOD.fullmatch(period)) is None:
        raise ValueError(f'"{period}" is not a period. Use the 24-hour clock, as in "09:00-17:30"')
    start, end = (timedelta(hours=int(match[n]), minutes=int(match[n + 1])) for n in (1, 3))
    if start == end or end > DAY:
        raise ValueError(f'"{period}" is not a period. For a whole day, write "00:00-24:00"')
    return start, end if end > start else end + DAY


def _checked(periods: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted(periods, key=_since_midnight))


Periods = Annotated[OneOrMore[str], AfterValidator(_checked)]


class Hours(Options):
    """The [hours] table. With no period at all, the team is always there."""

    zone: str = "UTC"
    weekdays: Periods = ()  # Monday to Friday, where the day has no line of its own
    monday: Periods | None = None
    tuesday: Periods | None = None
    wednesday: Periods | None = None
    thursday: Periods | None = None
    friday: Periods | None = None
    saturday: Periods = ()
    sunday: Periods = ()
    holidays: frozenset[date] = frozenset()

    @field_validator("zone")
    @classmethod
    def _is_a_zone(cls, zone: str) -> str:
        try:
            ZoneInfo(zone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError('There is no such time zone. Use one like "Europe/London"') from None
        return zone

    @property
    def tzinfo(self) -> ZoneInfo:
        return ZoneInfo(self.zone)

    def local(self, at: datetime) -> datetime:
        return at.astimezone(self.tzinfo)

    def next_open(self, at: datetime) -> datetime:
        """That moment itself, if the team is there."""
        return next(self._open_from(at))[0]

    def after(self, start: datetime, length: timedelta) -> datetime:
        """When this much business time will have passed."""
        spans = self._open_from(start)
        opens, closes = next(spans)
        while length > closes - opens:
            length -= closes - opens
            opens, closes = next(spans)
        return opens + length

    def between(self, start: datetime, end: datetime) -> timedelta:
        spans = takewhile(lambda span: span[0] < end, self._open_from(start))
        return sum((min(closes, end) - opens for opens, closes in spans), timedelta())

    def _open_from(self, start: datetime) -> Iterator[tuple[datetime, datetime]]:
        """In UTC, so that a span's length is right on a day when the clocks change."""
        working = (self.monday, self.tuesday, self.wednesday, self.thursday, self.friday)
        week = [self.weekdays if own is None else own for own in working]
        week += [self.saturday, self.sunday]
        reached, yesterday = start.astimezone(UTC), self.local(start).date() - DAY
        for day in (yesterday + DAY * n for n in count()):
            periods = week[day.weekday()] if any(week) else ALL_DAY
            for period in () if day in self.holidays else periods:
                opens, closes = (self._instant(day, at) for at in _since_midnight(period))
                if closes > (opens := max(opens, reached)):
                    yield opens, closes
                    reached = closes

    def _instant(self, day: date, since_midnight: timedelta) -> datetime:
        """The first moment at which the team's clocks show this time, or have skipped past it."""
        shown = datetime.combine(day, time(), self.tzinfo) + since_midnight
        instant = shown.astimezone(UTC)
        while self.local(instant - MINUTE).replace(tzinfo=None) >= shown.replace(tzinfo=None):
            instant -= MINUTE
        return instant
