from typing import Literal

import directory
from pydantic import Field

import baton


class AssignLicence(baton.Step):
    app: str

    async def execute(self, customer: baton.Customer, key: str) -> baton.Receipt:
        return await directory.add("licence", customer.email, self.app, key)

    async def look_up(self, customer: baton.Customer, key: str) -> baton.Receipt | None:
        return await directory.find(key)

    async def undo(self, customer: baton.Customer, key: str) -> None:
        await directory.remove(key)


class JoinGroup(baton.Step):
    group: str

    async def execute(self, customer: baton.Customer, key: str) -> baton.Receipt:
        return await directory.add("group", customer.email, self.group, key)

    async def look_up(self, customer: baton.Customer, key: str) -> baton.Receipt | None:
        return await directory.find(key)


class RequestAccess(baton.Action):
    """Get access to an app"""

    examples = (
        "I need access to Figma",
        "Can I get a Miro licence?",
        "Please add me to Salesforce",
        "I'd like a seat in an app",
        "Could you give me permission to use a tool?",
    )
    described_as = "access to {app}"
    when_done = "You now have {app}. Sign in with your work account."

    app: Literal["Figma", "Miro", "Salesforce"] = Field(description="Which app do you need?")
    reason: str = Field(description="What do you need it for?")

    async def policy(self, customer: baton.Customer) -> baton.Ruling:
        if self.app in await directory.held("licence", customer.email):
            return baton.Ruling(decision="deny", row="Has it", reason="You already have it.")
        if self.app == "Miro":
            return baton.Ruling(decision="auto_approve", row="Open to everyone")
        return baton.Ruling(decision="needs_approval", row="A paid seat")

    def steps(self) -> list[baton.Step]:
        return [AssignLicence(app=self.app), JoinGroup(group=f"{self.app} users")]


class ResetPassword(baton.Action):
    """Reset a password"""

    examples = (
        "I forgot my password",
        "Please reset my password",
        "I'm locked out of my account",
        "My password isn't accepted when I log in",
    )
    described_as = "a password reset link"
    when_done = "A reset link is on its way to your recovery address."

    async def policy(self, customer: baton.Customer) -> baton.Ruling:
        return baton.Ruling(decision="auto_approve", row="It goes only to their own address")

    # A sent e-mail cannot be looked up, so Baton leaves one that is in doubt to a person.
    async def execute(self, customer: baton.Customer, key: str) -> baton.Receipt:
        return await directory.add("reset link", customer.email, "password", key)


class MyApps(baton.Lookup):
    """List my apps"""

    examples = ("Which apps do I have?", "What licences are assigned to me?", "List my software")
    private = True

    async def answer(self, customer: baton.Customer) -> str:
        apps = await directory.held("licence", customer.email)
        return f"You have {', '.join(apps)}." if apps else "You have no licences yet."
