"""What customers wrote during a handover that neither staff nor the bot has answered."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from graph.requests.registry import built_in, is_specific
from graph.understanding import CONFIDENT, Interpreter, is_withdrawal, read_answer, rules
from handover.model.timeline import TimelineEntry
from handover.rules.requests import Line, is_a_fragment, line_for, takes_values
from handover.rules.withdrawals import names_a_request

_CLAUSE_END = re.compile(r"(?<=[,.;!?])\s+|(?<=[，。；！？\n])| and ")
# Staff have handed the ticket back knowing of these, and the hand-back notice answers them.
_ASKS_NOTHING = ("smalltalk", "talk_to_human")


@dataclass(frozen=True)
class UnreadRequest:
    """A message that asks for something, and those that followed to complete it."""

    author: str
    lines: tuple[Line, ...]

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @property
    def messages(self) -> list[str]:
        return [line.message for line in self.lines if line.message]

    @property
    def orders(self) -> set[str]:
        return {id for line in self.lines for id in line.read.slots.order_ids}

    def belongs_to(self, intent: str, orders: set[str]) -> bool:
        """It repeats that request, or gives a detail or a reason for it."""
        first = self.lines[0]
        if _is_a_detail(first) or not _is_sure(first):
            return first.has_values
        if orders and self.orders and orders.isdisjoint(self.orders):
            return False
        if first.read.intent == "complaint":
            return intent == "refund_request" and not rules.holds("turns", first.text)
        return first.read.intent == intent


def other_requests(
    requests: Iterable[UnreadRequest], intent: str, lines: Sequence[Line], asked_in: str | None
) -> tuple[list[UnreadRequest], list[Line]]:
    """Those that are no part of a request that is served again, and the lines left for that one.

    A line is taken from it only if it is about another order, since a sum in it may still count.
    """
    if not takes_values(intent):
        meant = line_for(intent, lines, asked_in)
        others = [each for each in requests if meant.request or meant.message not in each.messages]
        return others, list(lines)
    orders = {id for line in lines if line.message == asked_in for id in line.read.slots.order_ids}
    others = []
    for request in requests:
        if request.belongs_to(intent, orders):
            orders |= request.orders
        else:
            others.append(request)
    theirs = (line for each in others for line in each.lines)
    apart = {line.message for line in theirs if orders and {*line.read.slots.order_ids} - orders}
    return others, [line for line in lines if line.message not in apart] or list(lines)


async def unread_requests(
    timeline: Sequence[TimelineEntry],
    served: Collection[str],
    still_unread: Collection[str],
    interpreter: Interpreter,
) -> list[UnreadRequest]:
    """Oldest first. `served` are the messages that have been dealt with in some other way."""
    since, requests = _since_staff_spoke(timeline, still_unread), list[UnreadRequest]()
    served = {*served, *(entry.message or "" for entry in since if entry.kind == "turn")}
    latest = {entry.message: entry for entry in since if entry.kind == "customer"}
    for position, entry in enumerate(since):
        is_as_sent = not (entry.details.get("edited") or entry.details.get("deleted"))
        if entry.kind == "action" and _is_staffs_deed(entry, since[:position]):
            requests = [each for each in requests if not _is_met_by(each, entry)]
        elif entry.kind == "customer" and is_as_sent and entry.message not in served:
            line = await _read(entry.message, latest[entry.message].text, interpreter)
            _add(requests, entry.by_id, line)
    return requests


def _since_staff_spoke(
    timeline: Sequence[TimelineEntry], still_unread: Collection[str]
) -> list[TimelineEntry]:
    """If they have said nothing: since the handover began, and what an earlier one left unread."""

    def last(*kinds: str) -> int | None:
        found = (
            position
            for position, entry in enumerate(timeline)
            if entry.kind in kinds and not entry.details.get("edited")
        )
        return max(found, default=None)

    if (start := last("handover", "staff")) is None:
        return []
    before = timeline[last("staff") or 0 : start]
    left = (e for e in before if e.kind == "customer" and e.message in still_unread)
    return [*left, *timeline[start:]]


def _is_staffs_deed(action: TimelineEntry, before: Sequence[TimelineEntry]) -> bool:
    """They have started a change, or decided one."""
    details = action.details
    is_new = all(entry.details.get("action") != details["action"] for entry in before)
    is_decided = details.get("decision") in ("approve", "edit", "reject")
    return is_decided or bool(is_new and details.get("by_staff"))


def _is_met_by(request: UnreadRequest, action: TimelineEntry) -> bool:
    """Staff may answer with a deed, such as a refund from the card, and no words."""
    intent = request.lines[0].read.intent
    kind = built_in()[intent].action if intent in built_in() else intent
    if action.details["subject"] in request.orders:
        return kind == action.details["type"] or not is_specific(intent)
    return kind == action.details["type"] and not (request.orders and intent in built_in())


async def _read(message: str | None, text: str, interpreter: Interpreter) -> Line:
    """A wish for a person is left out, since it would hide whatever else the message asks."""
    read = await interpreter.understand(text)
    if read.intent == "talk_to_human":
        clauses = [each for each in _CLAUSE_END.split(text) if each.strip()]
        rest = [c for c in clauses if (await interpreter.understand(c)).intent != read.intent]
        if rest and len(rest) < len(clauses):
            other = await interpreter.understand(" ".join(rest))
            if other.confidence >= CONFIDENT and other.intent not in _ASKS_NOTHING:
                return Line(message, " ".join(rest), other)
    return Line(message, text, read)


def _add(requests: list[UnreadRequest], author: str, line: Line) -> None:
    own = [each for each in reversed(requests) if each.author == author]
    last = next(iter(own), None)
    if _is_only_a_sum(line):  # it is for their refund, whatever they have asked since
        last = next((each for each in own if each.lines[0].request == "refund_request"), last)
    if is_withdrawal(line.text):
        if last and not names_a_request(line.text):
            requests.remove(last)
    elif _is_chat(line):
        return
    elif last and _completes(last, line):
        requests[requests.index(last)] = replace(last, lines=(*last.lines, line))
    elif _is_sure(line) or line.has_values or not is_a_fragment(line.text):
        requests.append(UnreadRequest(author, (line,)))


def _is_sure(line: Line) -> bool:
    return line.read.confidence >= CONFIDENT


def _is_chat(line: Line) -> bool:
    read, text = line.read, line.text
    if read.priority == "urgent" or line.has_values:
        return False
    if read.courtesy or read_answer(text) or rules.holds("asks_the_wait", text):
        return True
    is_more = read.intent == "smalltalk" and rules.holds("asks_for_something", text)
    return _is_sure(line) and read.intent in (*_ASKS_NOTHING, "ticket_status") and not is_more


def _is_a_detail(line: Line) -> bool:
    if is_a_fragment(line.text) and not rules.holds("names_a_deed", line.text):
        return True
    return not (_is_sure(line) or rules.holds("question", line.text))


def _is_only_a_sum(line: Line) -> bool:
    slots = line.read.slots
    is_a_sum = slots.amount is not None or slots.half or slots.whole
    return is_a_sum and _is_a_detail(line) and not slots.order_ids


def _completes(request: UnreadRequest, line: Line) -> bool:
    """As "only $20" or "order 1003" does. Asked alone, the first half would be the wrong thing."""
    if _is_a_detail(line):
        return True
    if not _is_sure(line):
        return False
    first = request.lines[0]
    own, earlier = set(line.read.slots.order_ids), set(first.read.slots.order_ids)
    is_same_order = not (own and earlier) or own == earlier
    return line.read.intent == first.read.intent != "question" and is_same_order
