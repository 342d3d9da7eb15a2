"""All that one event changes. The worker commits it whole, or not at all."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from baton.people import Person
from baton.wording import Wording, clip
from graph.action.state import ActionContext
from graph.conversation.values import Said
from handover.events import Event
from handover.lookahead import Lookahead
from handover.messages import Content, Outgoing, in_pieces
from handover.places import Place
from handover.ticket import Proposal, Ticket
from handover.timeline import Entry, Kind
from tools.fence import Fence

UNHEARD_KEPT = 20
TRIED_KEPT = 6


@dataclass
class Changes:
    ticket: Ticket | None
    entries: list[Entry] = field(default_factory=list)
    outgoing: list[Outgoing] = field(default_factory=list)
    again: list[Event] = field(default_factory=list)  # to go back into the inbox
    due: datetime | None = None
    erase: bool = False


@dataclass
class Work:
    """A ticket, open on the desk for one event."""

    ticket: Ticket
    event_id: str
    now: datetime
    fence: Fence
    say: Wording
    ahead: Lookahead
    changes: Changes
    is_new: bool

    @property
    def has_answered(self) -> bool:
        return any(entry.kind == "bot" for entry in self.changes.entries)

    def action_context(self, proposal: Proposal) -> ActionContext:
        return ActionContext(self.fence, lambda: self.ahead.objection(self.ticket, proposal))

    def record(
        self,
        kind: Kind,
        by: Person | None = None,
        text: str = "",
        message: str | None = None,
        **details: Any,
    ) -> None:
        who = {"by": by.name, "by_id": by.id} if by else {}
        entry = Entry(at=self.now, kind=kind, text=text, message=message, details=details, **who)
        self.changes.entries.append(entry)

    def send(self, outgoing: Outgoing) -> None:
        self.changes.outgoing.append(outgoing)

    def reply(self, content: Content, name: str | None = None) -> None:
        """Speak in the bot's own voice, which falls silent when a person steps in."""
        self._to_customer(Outgoing(content=content, name=name, bot_voice=True))

    def notify(self, content: Content, name: str | None = None) -> None:
        """Tell the customer a fact. This is sent whoever has the conversation."""
        self._to_customer(Outgoing(content=content, name=name))

    def whisper(self, person: Person, place: Place, text: str) -> None:
        self.send(Outgoing(content=Content(text=text), to=place, only_for=person.id))

    def note(self, card: str, text: str) -> None:
        self.send(Outgoing(content=Content(text=text), under=card))

    def pass_on(self, author: Person, text: str) -> None:
        """Send a staff member's words to the customer."""
        for piece in in_pieces(text):
            footer = self.say("handover.signature", name=author.name)
            outgoing = Outgoing(content=Content(text=piece, footer=footer), to=self.ticket.place)
            self.send(outgoing)
            self.record("staff", author, piece, outgoing.id)
        self.keep_for_graph(Said(role="staff", text=text))

    def keep_for_graph(self, said: Said) -> None:
        kept = Said(role=said.role, text=clip(said.text, 1000))
        self.ticket.unheard = [*self.ticket.unheard, kept][-UNHEARD_KEPT:]

    def tried(self, note: str, about: str | None = None) -> None:
        """Add to what the bot tried. A later note about the same thing replaces the earlier."""
        if note:
            notes = self.ticket.tried | {about or note: note}
            self.ticket.tried = dict([*notes.items()][-TRIED_KEPT:])

    def _to_customer(self, outgoing: Outgoing) -> None:
        self.send(outgoing.model_copy(update={"to": self.ticket.place}))
        content = outgoing.content
        text = f"{content.text}\n{content.link.url}" if content.link else content.text
        self.record("bot", text=text, message=outgoing.id)
