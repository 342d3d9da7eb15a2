"""Marlow's own actions, which a manager decides."""

from datetime import date
from typing import Literal

from pydantic import Field

import baton
from bot.demo.system import SYSTEM, Recorded

OWNERS = {"Salesforce": ["omar@marlow.example"]}


class AppAccess(Recorded):
    """Get access to an app"""

    examples = (
        "Please give me access to Miro",
        "Could I have a Figma licence?",
        "Add me to Salesforce",
        "I need an account in one of our tools",
    )
    described_as = "access to {app}"
    when_done = "You can now sign in to {app}."

    app: Literal["Figma", "Miro", "Salesforce"] = Field(description="Which app is it?")

    async def policy(self, customer: baton.Customer) -> baton.Ruling:
        if self.app in await SYSTEM.get().values("Access", customer.name):
            return baton.Ruling(decision="deny", row="Has it", reason="You have it already.")
        chain = ["manager", *OWNERS.get(self.app, [])]
        return baton.Ruling(decision="needs_approval", row="A paid seat", approver=chain)

    async def execute(self, customer: baton.Customer, key: str) -> baton.Receipt:
        return await SYSTEM.get().make(key, "Access", customer.name, self.app)


class TimeOff(Recorded):
    """Book time off"""

    examples = (
        "I'd like to take Monday off",
        "Please book my holiday",
        "Can I take leave from the 3rd to the 7th?",
        "I want to request vacation days",
    )
    described_as = "time off from {first_day} to {last_day}"
    when_done = "Your time off from {first_day} to {last_day} is booked."

    first_day: date = Field(description="What is your first day off?")
    last_day: date = Field(description="What is your last day off?")

    async def policy(self, customer: baton.Customer) -> baton.Ruling:
        if self.last_day < self.first_day:
            reason = "Your last day off is before your first."
            return baton.Ruling(decision="deny", row="Days in the wrong order", reason=reason)
        return baton.Ruling(decision="needs_approval", row="All leave", approver="manager")

    async def execute(self, customer: baton.Customer, key: str) -> baton.Receipt:
        period = f"{self.first_day:%d %b} to {self.last_day:%d %b}"
        return await SYSTEM.get().make(key, "Time off", customer.name, period)


class MyApps(baton.Lookup):
    """List my apps"""

    examples = ("What apps have I got?", "Which tools can I sign in to?", "Show my licences")

    async def answer(self, customer: baton.Customer) -> str:
        apps = ["Mail", "Calendar", *await SYSTEM.get().values("Access", customer.name)]
        return f"You can sign in to: {', '.join(apps)}."
