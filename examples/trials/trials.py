import billing
from pydantic import Field

import baton


class ExtendTrial(baton.Action):
    """Extend a trial"""

    examples = (
        "Please extend my trial",
        "Can I have 7 more days to try it?",
        "We need more time to evaluate",
        "My trial has run out, can you renew it?",
    )
    described_as = "a {days}-day extension of the trial"
    when_done = "Your trial has its {days}-day extension."

    days: int = Field(ge=1, le=30, description="How many more days would you like?")

    async def policy(self, customer: baton.Customer) -> baton.Ruling:
        days = await billing.days_added(customer.email) + self.days
        if days > 30:
            return baton.Ruling(decision="deny", row="Over 30 days", reason="30 days is our limit.")
        if days > 7:
            return baton.Ruling(decision="needs_approval", row="Over a week in all")
        return baton.Ruling(decision="auto_approve", row="Up to a week")

    async def execute(self, customer: baton.Customer, key: str) -> baton.Receipt:
        number = await billing.extend(customer.email, self.days, key)
        return baton.Receipt(id=number, status="succeeded")

    async def look_up(self, customer: baton.Customer, key: str) -> baton.Receipt | None:
        number = await billing.find(key)
        return baton.Receipt(id=number, status="succeeded") if number else None


class TrialStatus(baton.Lookup):
    """Check a trial"""

    examples = ("How long is my trial?", "When does our trial end?", "How many days are left?")

    async def answer(self, customer: baton.Customer) -> str:
        return f"Your trial lasts {14 + await billing.days_added(customer.email)} days in all."
