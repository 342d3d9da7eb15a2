"""What is served after Correct or Try again: the request on the card, and then the others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from handover.rules.grouping import Request, Requests
from handover.rules.requests import Line, line_for, takes_values


@dataclass(frozen=True)
class SortedOut:
    own: list[Line]  # from which the card's request is restated
    claimed: set[str]  # the messages that are served as that request, and so not again
    later: list[Request]  # whatever else the customer asked after it


def later_requests(author: str, lines: Sequence[Line], asked_in: str | None) -> list[Request]:
    return _grouped(Requests(), author, _after(lines, asked_in))


def sort_out(author: str, lines: Sequence[Line], asked_in: str | None, intent: str) -> SortedOut:
    said = [line for line in lines if not line.is_filler] or list(lines)
    if not takes_values(intent):
        meant, later = line_for(intent, said, asked_in), later_requests(author, lines, asked_in)
        same = [each for each in later if meant in each.lines and not meant.request]
        claimed = {id for each in same for id in each.messages}
        return SortedOut(said, claimed, [each for each in later if each not in same])

    on_card, after = _as_meant(author, lines, asked_in, intent), _after(lines, asked_in)
    requests, orders = Requests(on_card), on_card.orders if on_card else set()
    claimed, later = set[str](), []
    for request in _grouped(requests, author, after):
        if asked_in in request.messages or request.belongs_to(intent, orders):
            orders |= request.orders
            claimed.update(request.messages)
        else:
            later.append(request)
    # A look-up or a question may be all that names the order, or the sum.
    hints = (each for each in later if each.only_asks and not (orders and each.orders - orders))
    counting = claimed.union(*(each.messages for each in hints))
    own = [line for line in said if line not in after or line.message in counting]
    return SortedOut(own or said, claimed, later)


def in_line(
    unread: Sequence[Request], retried: Sequence[Request], claimed: set[str], order: Sequence[str]
) -> list[Request]:
    """Each message once. `order` has the ids of all the ticket's messages, oldest first."""
    taken = claimed.union(*(each.messages for each in retried))
    rest = (
        replace(each, lines=tuple(line for line in each.lines if line.message not in taken))
        for each in unread
    )
    waiting = [each for each in (*retried, *rest) if each.messages]
    return sorted(waiting, key=lambda each: order.index(each.messages[0]))


def _as_meant(
    author: str, lines: Sequence[Line], asked_in: str | None, intent: str
) -> Request | None:
    if (line := next((line for line in lines if line.message == asked_in), None)) is None:
        return None
    read = line.read.model_copy(update={"intent": intent, "confidence": 1.0})
    return Request(author, (replace(line, read=read),))


def _after(lines: Sequence[Line], asked_in: str | None) -> Sequence[Line]:
    ids = [line.message for line in lines]
    return lines[ids.index(asked_in) + 1 :] if asked_in in ids else lines


def _grouped(requests: Requests, author: str, lines: Sequence[Line]) -> list[Request]:
    for line in lines:
        requests.add(author, line)
    return requests.all
