"""The typed values that the agents pass to each other and to the desk."""

from datetime import date
from typing import Any, Literal, Self

from pydantic import model_validator

from baton.errors import MalformedRecord, Outage, Unavailable
from baton.model import Value
from baton.vocabulary import Priority
from graph.understanding import Slots, Understanding

HandoverReason = Literal[
    "asked",
    "unanswered",
    "not_helped",
    "problem",
    "topic",
    "unfinished",
    "judgement",
    "angry",
    "urgent",
    "circles",
    "no_email",
    "not_offered",
    "language",
    "failed_draft",
    "budget",
    "fault",
]

# A message that opens with another person's name, or comes from someone who was so addressed.
Aside = Literal["to_another", "from_another"]


class _Amendable(Value):
    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


class Utterance(Value):
    role: Literal["customer", "bot", "staff"]
    text: str


class Part(Value):
    """One request, of the few that a message may hold."""

    text: str
    understanding: Understanding


class Choice(Value):
    order_id: str
    items: str


class Notes(Value):
    """What the local reader keeps of a request, so that it can read a later correction."""

    slots: Slots = Slots()
    said: str = ""  # the words that say which items, and how much
    lines: tuple[tuple[str, str, int], ...] = ()  # of its order: id, name and quantity


class OpenRequest(Notes, _Amendable):
    """A request of the customer's, with what is known of it so far."""

    intent: str  # the name of its kind
    opening: str = ""  # the words that first asked for it
    values: dict[str, str] = {}  # by field
    missing: str | None = None  # the field that was last asked for
    choices: tuple[Choice, ...] = ()  # the options that were last listed
    subject: str | None = None  # of its proposal, which a correction replaces
    # If the customer does not answer soon, it goes to staff for this reason.
    unserved: HandoverReason | None = None
    reminded: bool = False  # its question has been asked again, after a change of subject


class FormOffer(Value):
    """A form for a request's fields, begun with those that are known."""

    intent: str
    values: dict[str, str]

    @classmethod
    def for_rest_of(cls, request: OpenRequest, fields: int) -> Self | None:
        """None where one answer in the chat would do."""
        is_worth_it = fields - len(request.values) > 1
        return cls(intent=request.intent, values=request.values) if is_worth_it else None


class Recalled(Value):
    """What a person has said that outlasts the request in hand."""

    returns: tuple[str, ...] = ()  # the orders whose goods they will send back
    a_sum: bool = False  # was spoken of, and no refund has been asked for since
    partial_on: tuple[str, ...] = ()  # the orders on which they asked for a sum, and not for all


class Focus(_Amendable):
    """What one person and the bot are talking about."""

    order_id: str | None = None
    requests: tuple[OpenRequest, ...] = ()  # incomplete or proposed; the newest is last
    last: OpenRequest | None = None  # that the last reply was about, for a follow-up
    question: str = ""  # the subject of the last answer
    passage: str = ""  # the start of that answer,
    article: str = ""  # and its article's id

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, stored: Any) -> Any:
        """The first stored format has one request about an order, and one for an own action."""
        if not isinstance(stored, dict) or not (stored.get("errand") or stored.get("form")):
            return stored
        requests = [stored["form"]] if stored.get("form") else []
        if errand := stored.get("errand"):
            slots, missing = errand["slots"], errand.get("missing")
            order = "" if missing == "order" else "".join(slots["order_ids"][:1])
            given = {"order": order, "amount": slots["amount"], "address": slots["address"]}
            values = {name: str(value) for name, value in given.items() if value}
            requests.append(errand | {"values": values, "subject": None if missing else order})
        return stored | {"requests": requests}

    def request_of(self, intent: str) -> OpenRequest | None:
        return next((r for r in reversed(self.requests) if r.intent == intent), None)


class Link(Value):
    label: str
    url: str


LONGEST_OPENING = 150  # which leaves room on a card for the words that completed the request


class Proposed(Value):
    kind: str
    params: dict[str, Any]
    subject: str  # a later request of the same kind and subject replaces a waiting one,
    additional: bool = False  # unless the customer asked for it as well
    opening: str = ""  # the request, where this turn only completes or corrects it


class Personal(Value):
    """A passage of a reply that has a tracking number in it, or lists a person's orders."""

    text: str
    in_public: str  # what stands in its place where others can read


class Draft(_Amendable):
    """What the bot would do with this turn. The desk words proposals and tickets itself."""

    text: str = ""
    private: str = ""  # a stored address, which only the customer may see
    personal: tuple[Personal, ...] = ()
    link: Link | None = None
    labels: tuple[tuple[str, str], ...] = ()  # of the links in an answer, each with its address
    choices: tuple[Choice, ...] = ()
    meanings: tuple[str, ...] = ()  # offered when the message was unclear
    later: tuple[Part, ...] = ()  # requests that wait until this one is settled
    offers_person: bool = False  # in words, so that a yes asks for one
    closes: bool = False  # a parting word, which needs no button
    asks: bool = False  # for a missing detail
    form: FormOffer | None = None
    repeats_confirmation: bool = False
    proposal: Proposed | None = None
    about_tickets: str = ""  # a ticket's id, "any", or "chased" if they await news of something
    needs_person: HandoverReason | None = None  # the text is then sent before the handover notice
    priority: Priority | None = None  # that staff should give it, at the least
    channel: str | None = None  # for its card, where its kind has one
    details: dict[str, str] = {}  # for staff's card, by label
    retracts: tuple[str, ...] = ()  # the subjects of confirmations that a correction has outdated
    withdraws: tuple[tuple[str, str], ...] = ()  # proposals taken back: action and subject
    silent: bool = False  # the message was not for the bot
    passage: str = ""  # the start of the help passage that it gives
    articles: tuple[str, ...] = ()  # the ids of those that it answers from,
    titles: dict[str, str] = {}  # and their titles. A saved answer has none
    did_not_help: str = ""  # the id of the article that the customer says this of
    miss: bool = False  # the customer is no further on
    unanswered: bool = False  # by any help article
    note: str = ""  # for staff: what the bot did
    order_id: str | None = None  # the order under discussion,
    order: str | None = None  # and its summary for staff
    for_staff: str | None = None  # a reply too doubtful to send unread
    evidence: tuple[str, ...] = ()  # the tool results that the text may quote
    # The deeds that those results show, each with its order and amount.
    finished: dict[str, tuple[str, ...]] = {}
    model_text: str = ""  # the part of the text that an LLM wrote

    @property
    def waits(self) -> bool:
        return self.asks or self.proposal is not None

    @property
    def public_text(self) -> str:
        text = self.text
        for passage in self.personal:
            text = text.replace(passage.text, passage.in_public)
        return text.strip()

    def followed_by(self, other: "Draft") -> "Draft":
        """One reply to two requests. Any question comes from the second."""
        own, labels = self.text, self.labels + other.labels
        if self.link and other.link and self.link != other.link:
            own += f"\n{self.link.label} ({self.link.url})"
            labels += ((self.link.label, self.link.url),)
        return other.model_copy(
            update={
                "text": _without_repeats(own, other.text),
                "link": other.link or self.link,
                "labels": labels,
                "articles": self.articles + other.articles,
                "titles": self.titles | other.titles,
                "did_not_help": self.did_not_help or other.did_not_help,
                "passage": other.passage or self.passage,
                "private": "\n".join(filter(None, [self.private, other.private])),
                "personal": self.personal + other.personal,
                "unanswered": self.unanswered or other.unanswered,
                "later": self.later + other.later,
                "offers_person": other.offers_person or (self.offers_person and not other.waits),
                "about_tickets": self.about_tickets or other.about_tickets,
                "needs_person": self.needs_person or other.needs_person,
                "priority": self.priority or other.priority,
                "channel": self.channel or other.channel,
                "details": self.details | other.details,
                "retracts": self.retracts + other.retracts,
                "withdraws": self.withdraws + other.withdraws,
                "for_staff": self.for_staff or other.for_staff,
                "silent": self.silent and other.silent,
                "miss": self.miss and other.miss,
                "note": "; ".join(filter(None, [self.note, other.note])),
                "order": other.order or self.order,
                "evidence": self.evidence + other.evidence,
                "finished": self.finished | other.finished,
                "model_text": f"{self.model_text}\n{other.model_text}".strip(),
            }
        )


def _without_repeats(first: str, second: str) -> str:
    """Two questions may get the same passage, or the same words for having none."""
    if second.startswith(first):
        return second
    said = {paragraph for paragraph in first.split("\n\n") if not paragraph.endswith(("?", "？"))}
    new = (paragraph for paragraph in second.split("\n\n") if paragraph not in said)
    return "\n\n".join(filter(None, [first, *new]))


class Fault(Value):
    kind: Literal["unclear", "unavailable", "error"]
    cause: str = ""
    outage: bool = False
    retry_after: float | None = None

    @classmethod
    def of(cls, error: Unavailable) -> Self:
        if isinstance(error, MalformedRecord):
            return cls(kind="error", cause=str(error))
        outage = isinstance(error, Outage)
        return cls(
            kind="unavailable", cause=str(error), outage=outage, retry_after=error.retry_after
        )


class Waiting(Value):
    """One of the customer's proposals that can still be changed or taken back."""

    action: str
    subject: str
    name: str  # as the customer was told it
    is_unconfirmed: bool


class Turn(Value):
    """One input to the graph."""

    text: str
    # Given when the words need no reading: a button, or a turn that is being tried again.
    understanding: Understanding | None = None
    meanwhile: tuple[Utterance, ...] = ()  # what was said while the graph was given no input
    today: date | None = None  # where the customer is
    waiting: tuple[Waiting, ...] = ()
    offered: bool = False  # the bot's last question was whether they want a person
    has_unserved: bool = False  # staff have yet to get the requests that the bot could not serve
    with_staff: bool = False  # the ticket is in the queue, and nobody has taken it
    aside: Aside | None = None
    direct: bool = False  # nobody else can read the conversation
    ask_first: bool = False  # the team wants customers asked before staff get a request
    tokens_spent: int = 0  # on this ticket so far
    handled_reasons: tuple[HandoverReason, ...] = ()  # staff have handed it back despite these
    from_staff: bool = False  # it ends a handover: they pressed Try again or Correct

    @property
    def confirming(self) -> Waiting | None:
        return next((each for each in reversed(self.waiting) if each.is_unconfirmed), None)
