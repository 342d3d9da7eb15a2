"""Staff's buttons and commands for the tracker."""

import re
from dataclasses import dataclass

from baton.people import Person
from handover.context.ticket_context import TicketContext
from handover.model.events import ButtonClicked, IssueChanged, StaffMessage
from handover.model.refusal import NotAllowed
from handover.model.verbs import ButtonVerb
from handover.rules.form_input import read_issue
from handover.rules.permissions import check_colleague
from handover.staff.filing import IssueFiling
from handover.staff.issues import IssueLinks, remove_issue

_COMMAND = re.compile(r"\s*(file|link|unlink)(?:\s*:|\s|$)(.*)", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class IssueCommands:
    """With no tracker both fields are None, and staff can only unlink a ticket's issues."""

    filing: IssueFiling | None = None
    links: IssueLinks | None = None

    async def pressed(self, ctx: TicketContext, click: ButtonClicked, by: Person) -> None:
        filing, links = self._connected(ctx)
        if click.verb == ButtonVerb.FILE_ISSUE:
            await filing.start(ctx, by, click.typed, click.values.get("notes", ""))
        else:
            await links.link(ctx, by, read_issue(click, ctx.say.to_staff))

    async def typed(self, ctx: TicketContext, message: StaffMessage, by: Person) -> bool:
        """False if it is no command for the tracker."""
        if (command := _COMMAND.fullmatch(message.text)) is None:
            return False
        check_colleague(ctx.ticket, by, ctx.say.to_staff)
        first_line, _, rest = command[2].strip().partition("\n")
        match command[1].lower():
            case "file":
                await self._connected(ctx)[0].start(ctx, by, first_line, rest.strip())
            case "link":
                await self._connected(ctx)[1].link(ctx, by, first_line.strip())
            case _:
                remove_issue(ctx, by, first_line.strip())
        return True

    async def changed(self, ctx: TicketContext, event: IssueChanged) -> None:
        if self.links:
            await self.links.changed(ctx, event)

    async def go_on(self, ctx: TicketContext) -> None:
        if self.filing and ctx.ticket.filing:
            await self.filing.go_on(ctx, ctx.ticket.filing)

    def _connected(self, ctx: TicketContext) -> tuple[IssueFiling, IssueLinks]:
        if not (self.filing and self.links):
            raise NotAllowed(ctx.say.to_staff("issue.no_tracker"))
        return self.filing, self.links
