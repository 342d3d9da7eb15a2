"""The ticket API: customers behind a company's server, and staff in its back office."""

import asyncio
import time
from collections import defaultdict
from dataclasses import replace

from bot.lab.chaos.platforms.api_client import ApiClient, CallerRole, Send
from bot.lab.chaos.platforms.api_ticket import ApiTicket
from bot.lab.chaos.platforms.driver import Press, PressResult
from bot.lab.chaos.reading import is_handover, request_in, request_on, ticket_on
from bot.lab.chaos.records import Card, Post
from bot.lab.sandbox import Member
from bot.lab.sandbox.model import Json
from handover.staff.resolution import SCORES

FIELDS = {"edit": "amount", "reply": "text"}  # that stand for a button's form


class ApiDriver:
    def __init__(self) -> None:
        self.client = ApiClient()
        self.tickets: list[ApiTicket] = []
        self._watching: list[asyncio.Task[None]] = []
        self._refusals: defaultdict[str, list[Post]] = defaultdict(list)

    def settings(self) -> dict[str, str]:
        tokens = self.client.tokens
        return {"BATON_API_TOKEN": tokens["customer"], "BATON_API_STAFF_TOKEN": tokens["staff"]}

    async def close(self) -> None:
        for task in self._watching:
            task.cancel()
        await asyncio.gather(*self._watching, return_exceptions=True)
        await self.client.close()

    def ticket(self, customer: Member) -> ApiTicket:
        self.tickets.append(ticket := ApiTicket(self.client, customer))
        self._watching.append(asyncio.create_task(ticket.watch()))
        return ticket

    def ephemerals(self, person: Member) -> list[Post]:
        return self._refusals[person.id]

    def press(self, person: Member, post: Post, button: str, typed: str = "") -> Press | None:
        """On a card in a chat, this takes the same decision through the API."""
        if post.platform != "api":
            return self._decision(person, Card(post), button, typed)
        verb, _, position = button.partition(":")
        own = (ticket for ticket in self.tickets if ticket.customer is person)
        ticket, shown = next((t, shown) for t in own if (shown := t.post(post.id)))
        if verb not in (*post.buttons, *shown.buttons):
            return None
        if verb == "rate":
            path, score = f"/tickets/{ticket.known_as}/rating", {"score": SCORES[int(position)]}
            send = self.client.post("customer", path, score, may_conflict=True)
            return lambda: self._result(person, send, final=202)
        decision = {"id": ticket.items[post.id], "action": verb, "by": person.name}
        send = self._resume("customer", str(ticket.known_as), decision)
        return lambda: self._result(person, send)

    async def read_all(self) -> list[Post]:
        """Read each ticket afresh, and return those that no answer of the API has named."""
        for ticket in self.tickets:
            if not await ticket.read():
                self.client.errors.append(f"{ticket.known_as} could not be read after the faults")
        addresses = {ticket.customer.email for ticket in self.tickets}
        named, now = {ticket.known_as for ticket in self.tickets}, time.time()
        return [
            Post(each["id"], f"{each['id']}, another ticket for {each['email']}", now, now)
            for each in await self._listed()
            if each["email"] in addresses and each["id"] not in named
        ]

    async def _listed(self) -> list[Json]:
        tickets: list[Json] = []
        after = 0
        while after is not None:
            if (page := await self.client.get("staff", f"/tickets?after={after}")) is None:
                self.client.errors.append("the tickets could not be listed after the faults")
                break
            tickets, after = tickets + page["tickets"], page["next"]
        return tickets

    def _decision(self, person: Member, card: Card, verb: str, typed: str) -> Press:
        ticket, send = ticket_on(card), None

        async def attempt() -> PressResult:
            nonlocal send
            if send is None:
                if (view := await self.client.get("staff", f"/tickets/{ticket}")) is None:
                    return PressResult.NO_ANSWER
                if (item := next((i for i in view["waiting"] if _is_on(i, card)), None)) is None:
                    return self._refuse(person, f"{ticket} no longer lists it as waiting.")
                decision = {"id": item["id"], "action": verb, "by": person.email}
                send = self._resume(
                    "staff", ticket, decision | ({FIELDS[verb]: typed} if typed else {})
                )
            return await self._result(person, send)

        return attempt

    def _resume(self, role: CallerRole, ticket: str, decision: Json) -> Send:
        return self.client.post(role, f"/tickets/{ticket}/resume", decision, may_conflict=True)

    async def _result(self, person: Member, send: Send, final: int = 200) -> PressResult:
        """A decision that is only stored is sent again, to learn how it went."""
        reply = await send()
        if reply and reply.status_code == 409:
            return self._refuse(person, reply.json()["error"])
        return (
            PressResult.ACCEPTED if reply and reply.status_code == final else PressResult.NO_ANSWER
        )

    def _refuse(self, person: Member, why: str) -> PressResult:
        told, now = self._refusals[person.id], time.time()
        told.append(
            Post(f"{person.id} {len(told)}", why, now, now, only_for=person.name, platform="api")
        )
        return PressResult.REFUSED


def _is_on(item: Json, card: Card) -> bool:
    if is_handover(card):
        return bool(item["kind"] == "handover")
    asked = request_on(card)
    named = asked and replace(asked, address=None)
    return item["kind"] == "approval" and request_in(item["request"], "name") == named
