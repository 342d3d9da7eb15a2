from datetime import UTC, datetime, timedelta


class Clock:
    """The time that deadlines go by. It can be moved ahead, to see days pass."""

    def __init__(self) -> None:
        self._ahead = timedelta()

    @property
    def ahead(self) -> timedelta:
        return self._ahead

    def now(self) -> datetime:
        return datetime.now(UTC) + self._ahead

    def skip(self, by: timedelta) -> None:
        self._ahead += by
