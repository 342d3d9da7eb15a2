"""Finds a customer's data in one conversation's records, and redacts it. It does no I/O."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from pydantic import BaseModel

from baton.wording import clip
from bot.admin.forget.subject import ERASED, FORGOTTEN, DataSubject, customers
from bot.admin.stored_tickets import StoredTicket
from graph.dialogue.values import Utterance
from graph.understanding import Slots
from handover.context.ticket_context import MISSED_KEPT
from handover.model.ticket import DETAIL, Ticket
from handover.model.timeline import TimelineEntry, transcript
from handover.storage.store import is_for_money_audit

M = TypeVar("M", bound=BaseModel)
# Entries that have no author, and speak to or of whoever the bot was serving.
ABOUT_THE_SERVED = ("bot", "turn", "draft", "answer")
AS_A_CUSTOMER = ("customer", "opened", "rating", "feedback", "refused", "resolve")
# Fields of free text. In any other field, a single word is an id or a setting.
TYPED = ("text", "said", "request", "summary", "draft", "heading", "typed", "address")


@dataclass(frozen=True)
class PersonalData:
    subject: DataSubject
    record: StoredTicket | None  # None for a conversation with no ticket
    words_elsewhere: frozenset[str] = frozenset()

    @cached_property
    def actions(self) -> set[str]:
        """The ids of their requests."""
        if self.record is None:
            return set()
        subject, ticket = self.subject, self.record.ticket
        steps = [entry for entry in self.record.entries if entry.kind == "action"]
        is_alone = ticket.customer.id in subject.ids and not ticket.others
        return {id for id, p in ticket.proposals.items() if p.customer.id in subject.ids} | {
            step.details["action"]
            for step in steps
            if is_alone
            or step.details.get("payer") in subject.pseudonyms
            or (step.by_id in subject.ids and step.details.get("decision") == "confirm")
        }

    @cached_property
    def words(self) -> set[str]:
        """Said by them, or to them."""
        return {_plain(entry.text) for entry in self._theirs if entry.kind in ("customer", "bot")}

    @cached_property
    def was_there(self) -> bool:
        if self.record is None:
            return False
        ticket = self.record.ticket
        present = {*ticket.others, *(person.id for person in customers(ticket))}
        return bool(present & self.subject.ids or self._theirs or self.actions)

    @property
    def are_there(self) -> bool:
        """They took part, or someone has named them."""
        return self.record is not None and (
            self.was_there
            or not self.subject.ids.isdisjoint(self.record.ticket.addressed)
            or any(self._redacted(entry) != entry for entry in self.record.entries)
        )

    def timeline(self) -> list[TimelineEntry]:
        theirs = set(map(id, self._theirs))
        return [
            self.entry(entry)
            for entry in (self.record.timeline if self.record else ())
            if id(entry) not in theirs or is_for_money_audit(entry)
        ]

    def entry(self, entry: TimelineEntry) -> TimelineEntry:
        """A step that stays. What they decided as a member of staff keeps its author."""
        is_their_request = entry.details.get("action") in self.actions
        if entry.by_id in self.subject.ids and (is_their_request or not self._is_staff):
            entry = entry.model_copy(update={"by": FORGOTTEN.name, "by_id": FORGOTTEN.id})
        if is_their_request:
            details = {name: value for name, value in entry.details.items() if name != "payer"}
            entry = entry.model_copy(update={"details": details})
        return self._redacted(entry)

    def ticket(self, before: Ticket) -> Ticket:
        """Someone else's ticket. Its graph starts afresh from the remaining transcript."""
        ticket, ids = before.model_copy(deep=True), self.subject.ids
        ticket.asked = {id: a for id, a in ticket.asked.items() if id not in ids and a != DETAIL}
        ticket.addressed = [id for id in ticket.addressed if id not in ids]
        ticket.details = {k: self._mentions.sub(ERASED, v) for k, v in ticket.details.items()}
        left = [e for e in transcript(self.timeline()) if not e.details.get("deleted")]
        ticket.missed_by_graph = [
            Utterance.model_validate({"role": entry.kind, "text": clip(entry.text, 1000)})
            for entry in left[-MISSED_KEPT:]
        ]
        if self.was_there:
            self._take_out_of(ticket)
        return self._redacted(ticket)

    def event(self, stored: str) -> str | None:
        """What is to stay of an event in an inbox. It may be unreadable as one."""
        try:
            event = json.loads(stored)
        except ValueError:
            return None if self.subject.may_be_in(stored) else stored
        if isinstance(event, dict) and event.get("by") in self.subject.ids:
            return stored if event.get("type") == "staff_talk" else None
        return self._rewritten(stored, event)

    def outgoing(self, stored: str) -> str | None:
        """What is to stay of a message in an outbox."""
        message = json.loads(stored)
        cards = (message.get("name") or "", message.get("under") or "")
        is_theirs = (
            message.get("only_for") in self.subject.ids
            or message["id"] in self._messages
            or cards[0].removeprefix("answer:") in self._messages
            or any(card.partition(":")[2] in self.actions for card in cards)
            or (message.get("file") and self._mentions.search(message["content"]["text"]))
        )
        if is_theirs:
            return None
        if self.was_there and cards[0].startswith("handover:"):
            # Its summary may be of them. Staff keep the buttons, and its next change redraws it.
            message["content"] |= {"text": ERASED, "fields": {}, "quotes": []}
            stored = json.dumps(message, ensure_ascii=False)
        return self._rewritten(stored, message)

    def _take_out_of(self, ticket: Ticket) -> None:
        ids = self.subject.ids
        ticket.others = [id for id in ticket.others if id not in ids]
        ticket.proposals = {id: p for id, p in ticket.proposals.items() if id not in self.actions}
        ticket.unserved = {id: each for id, each in ticket.unserved.items() if id not in ids}
        ticket.forms = {id: each for id, each in ticket.forms.items() if id not in ids}
        ticket.parked = [parked for parked in ticket.parked if parked.customer.id not in ids]
        ticket.files = [kept for kept in ticket.files if kept.by.id not in ids]
        ticket.set_aside = [e for e in ticket.set_aside if self.event(e.model_dump_json())]
        ticket.answers = {id: a for id, a in ticket.answers.items() if a.asker.id not in ids}
        ticket.to_save = {n: a for n, a in ticket.to_save.items() if a.asker.id not in ids}
        ticket.topic = ticket.topic if ticket.topic in ticket.proposals else None
        # The snapshot does not say whom each of its parts came from.
        ticket.tried = {id: note for id, note in ticket.tried.items() if id in ticket.proposals}
        ticket.order = ticket.suggestion = None
        ticket.details = {}
        ticket.request_messages = [m for m in ticket.request_messages if m not in self._messages]
        ticket.still_unread = [m for m in ticket.still_unread if m not in self._messages]
        if ticket.request_id in self._messages or _is_among(ticket.request, self.words):
            ticket.request, ticket.request_id, ticket.understanding = "", None, None
        elif ticket.understanding:
            ticket.understanding = ticket.understanding.model_copy(update={"slots": Slots()})
        if ticket.rating and (resolver := ticket.rating.resolver) and resolver.id in ids:
            ticket.rating.resolver = None
        if handover := ticket.handover:
            handover.summary = handover.draft = handover.fault = None
            handover.would = handover.draft_request = handover.draft_customer = ""
            handover.details = {}
            if any(_is_among(line, self.words) for line in handover.said.splitlines()):
                handover.said = ""
            if handover.customer.id in ids:
                handover.customer = ticket.customer

    @cached_property
    def _theirs(self) -> list[TimelineEntry]:
        """What they said, and what the bot said and did for them."""
        timeline = self.record.timeline if self.record else []
        ids, serving_them, theirs = self.subject.ids, False, []
        # The entries of one event share their time, so news of a request goes with that request.
        news = {e.at: e.details["action"] in self.actions for e in timeline if e.kind == "action"}
        own_messages = {e.message for e in timeline if e.kind == "customer" and e.by_id in ids}
        wrote_at = {e.at for e in timeline if e.kind == "customer" and e.by_id in ids}
        for entry in timeline:
            if entry.kind == "customer":
                serving_them = entry.by_id in ids
            if entry.kind == "action":
                is_theirs = entry.details["action"] in self.actions
            elif entry.kind in ABOUT_THE_SERVED and not entry.by_id:
                is_theirs = entry.at in wrote_at or news.get(entry.at, serving_them)
            elif entry.kind == "corrected":
                is_theirs = entry.message in own_messages if entry.message else serving_them
            else:
                is_theirs = entry.kind in AS_A_CUSTOMER and entry.by_id in ids
                is_theirs &= entry.kind == "customer" or not self._is_staff
            if is_theirs:
                theirs.append(entry)
        return theirs

    @cached_property
    def _messages(self) -> set[str]:
        return {entry.message for entry in self._theirs if entry.message}

    @cached_property
    def _is_staff(self) -> bool:
        """On this ticket they acted as staff, not as a customer."""
        entries = self.record.entries if self.record else []
        own = [entry for entry in entries if entry.by_id in self.subject.ids]
        return any(
            entry.kind not in AS_A_CUSTOMER and entry.details.get("action") not in self.actions
            for entry in own
        )

    @cached_property
    def _mentions(self) -> re.Pattern[str]:
        ids, others = self.subject.ids, set()
        if self.record:
            others = {e.by for e in self.record.entries if e.by_id not in ids or self._is_staff}
            others |= {p.name for p in customers(self.record.ticket) if p.id not in ids}
        return self.subject.mentions(was_there=self.was_there, others=others)

    def _redacted(self, record: M) -> M:
        before = record.model_dump(mode="json")
        after = self._scrubbed(before, "", ())
        return record if after == before else record.model_validate(after)

    def _rewritten(self, stored: str, value: object) -> str:
        # Only a notice that belongs to no ticket, such as the weekly post, quotes other tickets.
        scrubbed = self._scrubbed(value, "", self.words if self.record else self.words_elsewhere)
        return stored if scrubbed == value else json.dumps(scrubbed, ensure_ascii=False)

    def _scrubbed(self, value: Any, name: str, words: Iterable[str]) -> Any:
        if isinstance(value, list):
            return [self._scrubbed(inner, name, words) for inner in value]
        if isinstance(value, dict):
            if name == "quotes" and _is_among(value["text"], words):
                value = value | {"text": ERASED}
            return {key: self._scrubbed(inner, key, words) for key, inner in value.items()}
        if (
            isinstance(value, str)
            and name not in ("by", "name")
            and (name in TYPED or " " in value)
        ):
            return self._mentions.sub(ERASED, value)
        return value


def _plain(text: str) -> str:
    return " ".join(text.split())


def _is_among(quote: str, words: Iterable[str]) -> bool:
    """A quotation may be cut short."""
    start = _plain(quote).removesuffix("…")
    return bool(start) and any(start in said for said in words)
