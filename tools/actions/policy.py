"""The policy: a table whose first matching row decides. It does no I/O and asks no LLM."""

from decimal import Decimal
from hashlib import sha256

from pydantic import Field, ValidationInfo, field_validator

from baton.model import Options
from tools.actions.row_checks import gaps, unreachable
from tools.actions.rows import AmountLimit, CurrencyCode, PolicyRow

REFUND_ROWS = (
    PolicyRow(name="Refund after 30 days", decision="deny", reason="too_late", older_than_days=30),
    PolicyRow(name="Refund over 200 USD", decision="escalate", currency="USD", over=Decimal(200)),
    PolicyRow(
        name="Refund of 50 to 200 USD",
        decision="needs_approval",
        currency="USD",
        at_least=Decimal(50),
    ),
    PolicyRow(name="Refund of goods not yet delivered", decision="needs_approval", delivered=False),
    PolicyRow(
        name="Automatic refunds past 100 USD in 30 days",
        decision="needs_approval",
        currency="USD",
        automatic_over=Decimal(100),
    ),
    PolicyRow(name="Refund under 50 USD", decision="auto_approve", currency="USD"),
)

CHANGE_ROWS = (
    PolicyRow(name="Already shipped", decision="deny", reason="shipped", shipped=True),
    PolicyRow(
        name="Unshipped order over 200 USD",
        decision="needs_approval",
        currency="USD",
        over=Decimal(200),
    ),
    PolicyRow(name="Unshipped order up to 200 USD", decision="auto_approve", currency="USD"),
)


class Policy(Options):
    refund: tuple[PolicyRow, ...] = REFUND_ROWS
    cancel: tuple[PolicyRow, ...] = CHANGE_ROWS
    change_address: tuple[PolicyRow, ...] = CHANGE_ROWS
    # What may be paid without staff in any 24 hours, by currency. A currency not listed has none.
    daily_cap: dict[CurrencyCode, AmountLimit] = Field(
        default_factory=lambda: {"USD": Decimal(5000)}
    )

    @field_validator("refund", "cancel", "change_address")
    @classmethod
    def _every_row_can_match(
        cls, rows: tuple[PolicyRow, ...], info: ValidationInfo
    ) -> tuple[PolicyRow, ...]:
        if problem := next(unreachable(info.field_name or "", rows), None):
            raise ValueError(problem)
        return rows

    @property
    def tables(self) -> dict[str, tuple[PolicyRow, ...]]:
        return {"refund": self.refund, "cancel": self.cancel, "change_address": self.change_address}

    @property
    def warnings(self) -> list[str]:
        """Gaps in the tables. They are safe, since such requests go to staff, but may be slips."""
        paying = (row for row in self.refund + self.cancel if row.decision == "auto_approve")
        # The default rows are in USD, which a team that lists only its own currency never meets.
        own = {row.currency for row in paying if row not in REFUND_ROWS + CHANGE_ROWS}
        return [gap for kind, rows in self.tables.items() for gap in gaps(kind, rows)] + [
            f"policy.daily_cap has no {currency}, so nothing in {currency} is paid automatically, "
            f"whatever the rows say. Add it, as in daily_cap = {{ {currency} = 1000 }}."
            for currency in sorted(filter(None, own - self.daily_cap.keys()))
        ]

    @property
    def version(self) -> str:
        return sha256(self.model_dump_json().encode()).hexdigest()[:12]
