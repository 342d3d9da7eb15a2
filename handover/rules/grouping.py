"""Sorts a run of unanswered messages into requests. No message is part of two."""

from dataclasses import dataclass, replace

from graph.requests.registry import built_in, is_a_change
from graph.understanding import is_withdrawal, read_answer, rules
from handover.rules.requests import Line, is_a_fragment
from handover.rules.withdrawals import kind_named, names_a_request

# Staff have handed the ticket back knowing of these, and the hand-back notice answers them.
ASKS_NOTHING = ("smalltalk", "talk_to_human")


@dataclass(frozen=True)
class Request:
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
        return {id for line in self.lines for id in line.orders}

    @property
    def intent(self) -> str:
        return self.lines[0].read.intent

    @property
    def kind(self) -> str | None:
        """The change that it asks for."""
        return built_in()[self.intent].action if self.intent in built_in() else self.intent

    @property
    def only_asks(self) -> bool:
        """A look-up or a question, which no sum is meant for."""
        return self.lines[0].is_sure and not (is_a_change(self.intent) or self.is_a_complaint)

    @property
    def is_a_complaint(self) -> bool:
        return self.intent == "complaint"

    def belongs_to(self, intent: str, orders: set[str]) -> bool:
        """It repeats that request, or gives a detail or a reason for it."""
        first = self.lines[0]
        if orders and self.orders and orders.isdisjoint(self.orders):
            return False
        if _is_a_detail(first) or not first.is_sure:
            return first.has_values
        if self.is_a_complaint:
            return intent == "refund_request" and not rules.holds("turns", first.text)
        return self.intent == intent


class Requests:
    """In the order in which they began."""

    def __init__(self, for_staff: Request | None = None) -> None:
        """Staff have asked for `for_staff` to be served, so no later message takes it back."""
        self.all = [for_staff] if for_staff else []
        self._kept = for_staff.lines[0] if for_staff else None
        self._positions: dict[str | None, int] = {}

    def add(self, author: str, line: Line) -> None:
        own = [each for each in self.all if each.author == author]
        own.sort(key=lambda each: self._positions.get(each.lines[-1].message, -1), reverse=True)
        self._positions[line.message] = len(self._positions)
        if is_withdrawal(line.text):
            if (taken_back := _taken_back(own, line)) and taken_back.lines[0] != self._kept:
                self.all.remove(taken_back)
        elif _is_chat(line):
            return
        elif request := _completed_by(own, line):
            self.all[self.all.index(request)] = replace(request, lines=(*request.lines, line))
        elif line.is_sure or line.has_values or not is_a_fragment(line.text):
            self.all.append(Request(author, (line,)))


def _taken_back(latest_first: list[Request], line: Line) -> Request | None:
    meant = [each for each in latest_first if _may_be_about(each, line.orders)]
    if names_a_request(line.text):
        kind = kind_named(line.text)
        meant = [each for each in meant if each.kind and kind in (None, each.kind)]
    return next(iter(meant), None)


def _completed_by(latest_first: list[Request], line: Line) -> Request | None:
    """As by "only $20" or "order 1003". Asked alone, the first half would be the wrong thing."""
    fitting = [each for each in latest_first if _may_be_about(each, line.orders)]
    paying = next((each for each in fitting if not each.only_asks), None)
    if paying and line.has_a_sum and (_is_a_detail(line) or not line.is_sure):
        return paying
    if _is_a_detail(line):
        meant = [each for each in latest_first if line.orders <= each.orders]
        # One that names a new order puts the last request right, unless it says "also".
        is_an_addition = rules.holds("turns", line.text)
        return next(iter(meant if meant or is_an_addition else latest_first), None)
    if not line.is_sure or line.read.intent == "question":
        return None
    return next((each for each in fitting if each.intent == line.read.intent), None)


def _may_be_about(request: Request, orders: set[str]) -> bool:
    return not request.orders or orders <= request.orders


def _is_chat(line: Line) -> bool:
    read, text = line.read, line.text
    if read.priority == "urgent" or line.has_values:
        return False
    if read.courtesy or read_answer(text) or rules.holds("asks_the_wait", text):
        return True
    is_more = read.intent == "smalltalk" and rules.holds("asks_for_something", text)
    return line.is_sure and read.intent in (*ASKS_NOTHING, "ticket_status") and not is_more


def _is_a_detail(line: Line) -> bool:
    if is_a_fragment(line.text) and not rules.holds("names_a_deed", line.text):
        return True
    return not (line.is_sure or rules.holds("question", line.text))
