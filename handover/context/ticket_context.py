"""All that one event changes. The worker commits it whole, or not at all."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256
from typing import Any

from baton.people import Person
from baton.wording import Wording, clip
from graph.dialogue.values import Utterance
from graph.thread import NodeTrace
from handover.context.lookahead import Lookahead
from handover.model.events import Event, MessageReceived, Tick
from handover.model.messages import Content, Outgoing, in_pieces
from handover.model.options import TeamOptions
from handover.model.places import Place
from handover.model.ticket import Status, Ticket
from handover.model.timeline import Kind, TimelineEntry
from handover.storage.people import People
from handover.storage.waits import Listed
from tools.fence import Command, Fence

MISSED_KEPT = 20
TRIED_KEPT = 6


@dataclass(frozen=True)
class Dispatch:
    """An event for another conversation, which is stored in this one's commit."""

    conversation: str
    event: Event


@dataclass
class Changes:
    ticket: Ticket | None
    was: Status | None = None  # before the event
    entries: list[TimelineEntry] = field(default_factory=list)
    outgoing: list[Outgoing] = field(default_factory=list)
    again: list[Event] = field(default_factory=list)  # to go back into the inbox
    next_tick: Tick | None = None  # to go to the head of the inbox
    elsewhere: list[Dispatch] = field(default_factory=list)
    aliases: list[Place] = field(default_factory=list)  # that now lead to this conversation
    writes: list[Command] = field(default_factory=list)  # made before the ticket is stored
    due: datetime | None = None
    packed: bool = False  # the ticket is to be stored compressed
    erase: bool = False
    set_aside_for: str | None = None  # the cause, if the event kept failing
    tokens_before: dict[str, int] = field(default_factory=dict)

    @property
    def tokens(self) -> Counter[str]:
        """Spent on this event, by model."""
        return Counter(self.ticket.tokens if self.ticket else {}) - Counter(self.tokens_before)


@dataclass
class TicketContext:
    """A ticket while one event is handled, and the changes that the event has made so far."""

    ticket: Ticket
    event_id: str
    now: datetime
    fence: Fence
    wording: Wording
    team: TeamOptions
    people: People
    ahead: Lookahead
    trace: NodeTrace
    changes: Changes
    is_new: bool
    was_on: list[str]  # the lists of the queue that held the ticket before this event
    waited_on: list[Listed]  # the same, of the operator's lists
    indexed_in: list[str]  # the same, of the indexes
    is_an_enquiry: bool = False  # it only asks about other tickets, so it need not be kept
    actor: Person | None = None  # whose message or click this is
    message: MessageReceived | None = None  # that message

    @property
    def asked_at(self) -> datetime | None:
        return min(self.message.sent_at, self.now) if self.message else None

    @property
    def say(self) -> Wording:
        """In the customer's language."""
        return self.wording.in_language(self.ticket.language)

    @property
    def has_answered(self) -> bool:
        return any(entry.kind == "bot" for entry in self.changes.entries)

    @property
    def action_id(self) -> str:
        """Made from the event's id, so that a replay finds the thread that it began."""
        return sha256(f"{self.ticket.conversation} {self.event_id}".encode()).hexdigest()[:24]

    def record(
        self,
        kind: Kind,
        by: Person | None = None,
        text: str = "",
        message: str | None = None,
        **details: Any,
    ) -> TimelineEntry:
        who = {"by": by.name, "by_id": by.id} if by else {}
        entry = TimelineEntry(
            at=self.now, kind=kind, text=text, message=message, details=details, **who
        )
        self.changes.entries.append(entry)
        return entry

    def note_activity(self) -> None:
        """The ticket's idle time starts again."""
        self.ticket.active_at, self.ticket.nudged_at = self.now, None

    def follow_customer_to(self, pressed_at: Place) -> None:
        """The customer has pressed a button, so that thread is where they are looking."""
        ticket = self.ticket
        ticket.threaded, ticket.spoken_at = True, self.now
        if pressed_at.thread and pressed_at.channel == ticket.place.channel:
            ticket.place = pressed_at

    @contextmanager
    def at(self, place: Place | None) -> Iterator[None]:
        """Speak in another of the ticket's threads for a while."""
        usual = self.ticket.place
        self.ticket.place = meanwhile = place or usual
        try:
            yield
        finally:
            if self.ticket.place == meanwhile:  # else it has moved, as a confidential one does
                self.ticket.place = usual

    def send(self, outgoing: Outgoing) -> None:
        self.changes.outgoing.append(outgoing.model_copy(update={"asked_at": self.asked_at}))

    def dispatch(self, conversation: str, event: Event) -> None:
        self.changes.elsewhere.append(Dispatch(conversation, event))

    def reply(self, content: Content) -> None:
        """Speak in the bot's own voice, which falls silent when a person steps in."""
        self.to_customer(Outgoing(content=content, bot_voice=True))

    def notify(self, content: Content) -> None:
        """Tell the customer a fact. This is sent whoever has the conversation."""
        self.to_customer(Outgoing(content=content))

    def promise_a_person(self, text: str) -> None:
        self.notify(Content(text=self.say.together([text, self.when_to_expect()])))

    def when_to_expect(self) -> str:
        """Nothing, while the team is there."""
        hours = self.team.hours
        if (back := hours.next_open(self.now)) <= self.now:
            return ""
        return self.say("hours.closed", **self.say.moment(hours.local(back)))

    def to_customer(self, outgoing: Outgoing, *, is_outcome: bool = False) -> None:
        """In shadow mode the bot tells a customer only how an earlier request has ended."""
        if self.team.desk.shadow and not is_outcome:
            return
        self.send(outgoing.model_copy(update={"to": outgoing.to or self.ticket.place}))
        content = outgoing.content
        text = f"{content.text}\n{content.link.url}" if content.link else content.text
        self.record("bot", text=text, message=outgoing.id)

    def tell_privately(self, person: Person, place: Place, text: str) -> None:
        self.send(Outgoing(content=Content(text=text), to=place, only_for=person.id))

    def note(self, card: str, text: str) -> None:
        self.send(Outgoing(content=Content(text=text), under=card))

    def relay_to_customer(self, author: Person, text: str, *, is_the_bots: bool) -> None:
        """Send a staff member's words to the customer. The graph has its own drafts already."""
        for piece in in_pieces(text):
            footer = self.say("handover.signature", name=author.name)
            outgoing = Outgoing(content=Content(text=piece, footer=footer), to=self.ticket.place)
            self.send(outgoing)
            self.record("staff", author, piece, outgoing.id)
        if text and not is_the_bots:
            self.keep_for_graph(Utterance(role="staff", text=text))

    def keep_for_graph(self, said: Utterance) -> None:
        kept = Utterance(role=said.role, text=clip(said.text, 1000))
        self.ticket.missed_by_graph = [*self.ticket.missed_by_graph, kept][-MISSED_KEPT:]

    def tried(self, note: str, about: str | None = None) -> None:
        """Add to what the bot tried. A later note about the same thing replaces the earlier."""
        if note:
            notes = self.ticket.tried | {about or note: note}
            self.ticket.tried = dict([*notes.items()][-TRIED_KEPT:])
