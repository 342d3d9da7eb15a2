"""The demo's workspace: its cast, and a stand-in for each person and channel in baton.toml."""

from collections.abc import Iterator
from dataclasses import replace

from bot.config.baton_toml import Config
from bot.demo.desk import FILE_IT, FOR_STAFF, STAFF_CHANNEL, DemoDesk
from bot.demo.desks import DESKS
from bot.lab.sandbox import Channel, Member
from bot.lab.sandbox.page.scene import Cast


class Company:
    def __init__(self, tables: Config, desk: DemoDesk) -> None:
        self._tables, self._desk = tables, desk
        self._routed = [id for id in tables.staff_channels if id != STAFF_CHANNEL]
        self._staff = {member: list[str]() for member in desk.staff}
        for name, role in self._roles():
            self._staff.setdefault(self._going_by(name), []).append(role)
        self._approvers = list(dict.fromkeys([*desk.approvers, *self._managers()]))
        self.members = list(dict.fromkeys([*desk.customers, *self._staff, *self._approvers]))

    def channels(self) -> list[Channel]:
        desk, staff = self._desk, {member.id for member in self._staff}
        own = {channel.id: replace(channel) for channel in desk.private}
        return [
            *(replace(channel, members=channel.members | staff) for channel in desk.support),
            Channel(STAFF_CHANNEL, desk.staff_channel_name, staff, private=True),
            *(
                own.get(id) or Channel(id, self._channel_name(id), staff, private=True)
                for id in self._routed
            ),
        ]

    def scene(self) -> Cast:
        desk = self._desk
        roles = {
            member.id: " ".join(dict.fromkeys(roles)) or "On the support team."
            for member, roles in self._staff.items()
        }
        for_staff = (FILE_IT, *FOR_STAFF) if desk.has_tracker else FOR_STAFF
        return Cast(
            support_channels=[channel.id for channel in desk.support],
            staff_channel=STAFF_CHANNEL,
            routed_channels=self._routed,
            customers=[member.id for member in desk.customers],
            staff=list(roles),
            approvers=[member.id for member in self._approvers],
            notes={**roles, **desk.notes},
            suggestions={**desk.suggestions, **dict.fromkeys(roles, for_staff)},
            desk=desk.name,
            desks={name: each.title for name, each in DESKS.items()},
        )

    def _roles(self) -> Iterator[tuple[str, str]]:
        approvals = self._tables.approvals
        for group in approvals.groups:
            role = f"Approves over {group.over} {group.currency} ({group.name})."
            yield from ((name, role) for name in group.members)
        yield from ((name, "A senior approver.") for name in approvals.seniors)
        yield from (
            (name, "Hears of missed deadlines.") for name in self._tables.deadlines.escalate_to
        )

    def _managers(self) -> Iterator[Member]:
        """Only the cast's own, since the list may hold a whole company."""
        managers = self._tables.approvals.managers
        for customer in self._desk.customers:
            if name := managers.get(customer.email or "") or managers.get(customer.id):
                yield self._going_by(name)

    def _going_by(self, name: str) -> Member:
        name = name.rpartition(":")[2]
        for member in (*self._desk.customers, *self._staff, *self._desk.approvers):
            if name == member.id or name.lower() == member.email:
                return member
        if "@" not in name:
            return Member(name, name, None)
        # Made from the address, so that it is the same person after baton.toml is edited.
        id = "U" + "".join(filter(str.isalnum, name.upper()))
        return Member(id, name.partition("@")[0].replace(".", " ").title() or name, name.lower())

    def _channel_name(self, channel: str) -> str:
        """A route gives only the channel's id, so it is named for what goes there."""
        route = next((route for route in self._tables.routes if route.channel == channel), None)
        if route is None:
            return self._tables.staff_channels[channel].removeprefix("topics.")
        return "-".join((*route.priority, *route.category, *route.intent)) or channel.lower()
