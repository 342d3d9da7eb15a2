"""Which request a "never mind" takes back. The desk and its look-ahead both ask here."""

import re
from collections.abc import Sequence

from baton.people import Person
from graph.understanding import is_withdrawal, read_slots, rules
from handover.model.events import MessageReceived
from handover.model.ticket import DETAIL, OFFER, ONE_REQUEST, QUEUED, Proposal, Ticket

STOPPABLE = ("confirming", "approving", "delayed")
# In this order: "cancel my refund" is about a refund.
_KINDS = {
    "refund": re.compile(r"refund|return|money|退款|退货|退貨", re.IGNORECASE),
    "change_address": re.compile(r"address|地址", re.IGNORECASE),
    "cancel": re.compile(
        r"cancell?ation|(?:n.?t|not|longer)\b.*\bcancel|[不别別][要用]?取消", re.I
    ),
}
_SOME_REQUEST = re.compile(r"request|keep|申请|申請|撤回", re.IGNORECASE)
# Each gives what is taken back. "Cancel my trial", with no "request", asks for something new.
_TAKES_BACK = re.compile(
    r"(?:(?:actually|sorry|never ?mind|please|can you|could you|i)\W+)*"
    r"(?:(?:no longer|don.?t|do not) (?:need|want)|(?:cancel|withdraw|drop)(?=.*\brequest\b))"
    r" (.+)"
)
_FILLERS = re.compile(r"\b(?:my|the|that|this|an?|for|to|of|request|any ?more|please|thanks)\b")
# Of a request to end something, "I no longer need it" is the reason.
_ENDS_SOMETHING = re.compile(r"cancel|stop|remov|revo[kc]|clos|delet|unsub|paus|return|\bend")


def names_a_request(text: str) -> bool:
    return any(pattern.search(text) for pattern in (*_KINDS.values(), _SOME_REQUEST))


def kind_named(text: str) -> str | None:
    return next((kind for kind, pattern in _KINDS.items() if pattern.search(text)), None)


def _is_a_teams_own(proposal: Proposal, kind: str | None, orders: Sequence[str]) -> bool:
    """Such as "the return of a deposit", which its customer may well call a refund."""
    words = f"{proposal.kind} {proposal.asked_for}"
    return (
        proposal.kind not in _KINDS
        and (kind is None or bool(_KINDS[kind].search(words)))
        and (not orders or any(order in words.upper() for order in orders))
    )


def _is_taken_back_by_name(proposal: Proposal, text: str) -> bool:
    """As in "I no longer need Figma": a team's own request, named in none but its own words."""
    own = f"{proposal.kind} {proposal.asked_for}".lower().replace("_", " ")
    said = _TAKES_BACK.fullmatch(text.lower().strip())
    if not said or proposal.kind in _KINDS or not proposal.is_open or _ENDS_SOMETHING.search(own):
        return False
    named = set(re.findall(r"\w+", _FILLERS.sub(" ", said[1])))
    return bool(named) and named <= set(re.findall(r"\w+", own)) - {"order"}


def _is_about_the_last_reply(ticket: Ticket, person: Person) -> bool:
    asked, handover = ticket.asked.get(person.id), ticket.handover
    is_queued = asked == QUEUED and handover is not None and handover.reason in ONE_REQUEST
    return asked in (OFFER, DETAIL) or is_queued


def withdrawn_by(message: MessageReceived, person: Person, ticket: Ticket) -> Proposal | None:
    """The request that the message is about, though it may be too late to stop."""
    text = message.text
    own = [p for p in reversed(ticket.proposals.values()) if p.customer.id == person.id]
    own = [p for p in own if p.is_known_to_customer]
    if not ticket.direct:
        own.sort(key=lambda proposal: proposal.place != message.place)
    if (
        rules.holds("cancel_that", text)
        and not ticket.owner
        and ticket.asked.get(person.id) != DETAIL
    ):
        latest = next((p for p in own if p.stage in STOPPABLE), None)
        return latest if latest and latest.kind != "cancel" else None
    if not is_withdrawal(text):
        return next((p for p in own if _is_taken_back_by_name(p, text)), None)
    if names_a_request(text):
        kind, orders = kind_named(text), read_slots(text).order_ids
        shops = [
            p for p in own if kind in (None, p.kind) and (not orders or p.subject.upper() in orders)
        ]
        own = shops or [p for p in own if _is_a_teams_own(p, kind, orders)]
    elif ticket.owner or _is_about_the_last_reply(ticket, person):
        return None  # it answers a person, or the bot's latest question
    else:
        own = [p for p in own if p.stage in STOPPABLE or p.id == ticket.topic]
    return next((p for p in own if p.stage in STOPPABLE), own[0] if own else None)
