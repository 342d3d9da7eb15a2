from datetime import timedelta

from pydantic import Field

from baton.model import Options


class DeskOptions(Options):
    """The [desk] table. Each reminder comes halfway to its expiry."""

    confirmation_hours: float = Field(24, gt=0)
    approval_days: float = Field(14, gt=0)
    # How long a conversation waits out an outage before staff get its card.
    outage_minutes: float = Field(30, gt=0)
    idle_days: float = Field(7, gt=0)
    retention_days: float = Field(90, gt=0)
    message_characters: int = Field(4000, gt=0)

    @property
    def patience(self) -> timedelta:
        return timedelta(minutes=self.outage_minutes)

    def lifetime(self, stage: str) -> timedelta:
        if stage == "confirming":
            return timedelta(hours=self.confirmation_hours)
        return timedelta(days=self.approval_days)
