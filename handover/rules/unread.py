"""What customers wrote during a handover that neither staff nor the bot has answered."""

import re
from collections.abc import Collection, Sequence

from graph.requests.registry import built_in, is_specific
from graph.understanding import CONFIDENT, Interpreter
from handover.model.timeline import TimelineEntry
from handover.rules.grouping import ASKS_NOTHING, Request, Requests
from handover.rules.requests import Line

_CLAUSE_END = re.compile(r"(?<=[,.;!?])\s+|(?<=[，。；！？\n])| and ")


async def unread_requests(
    timeline: Sequence[TimelineEntry],
    served: Collection[str],
    still_unread: Collection[str],
    interpreter: Interpreter,
) -> list[Request]:
    """Oldest first. `served` are the messages that have been dealt with in some other way."""
    since, requests = _since_staff_spoke(timeline, still_unread), Requests()
    # An entry with no message is the press of a button, which has had its effect.
    handled = {None, *served, *(entry.message for entry in since if entry.kind == "turn")}
    latest = {entry.message: entry for entry in since if entry.kind == "customer"}
    for position, entry in enumerate(since):
        is_as_sent = not (entry.details.get("edited") or entry.details.get("deleted"))
        if entry.kind == "action" and _is_staffs_deed(entry, since[:position]):
            requests.all = [each for each in requests.all if not _is_met_by(each, entry)]
        elif entry.kind == "customer" and is_as_sent and entry.message not in handled:
            line = await _read(entry.message, latest[entry.message].text, interpreter)
            requests.add(entry.by_id, line)
    return requests.all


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
    before = timeline[:start] if timeline[start].kind == "handover" else []
    left = (e for e in before if e.kind == "customer" and e.message in still_unread)
    return [*left, *timeline[start:]]


def _is_staffs_deed(action: TimelineEntry, before: Sequence[TimelineEntry]) -> bool:
    """They have started a change, or decided one."""
    details = action.details
    is_new = all(entry.details.get("action") != details["action"] for entry in before)
    is_decided = details.get("decision") in ("approve", "edit", "reject")
    return is_decided or bool(is_new and details.get("by_staff"))


def _is_met_by(request: Request, action: TimelineEntry) -> bool:
    """Staff may answer with a deed, such as a refund from the card, and no words."""
    intent, kind = request.intent, request.kind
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
            if other.confidence >= CONFIDENT and other.intent not in ASKS_NOTHING:
                return Line(message, " ".join(rest), other)
    return Line(message, text, read)
