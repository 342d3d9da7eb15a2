"""The conversation's state. It is bounded, and plain JSON so that it depends on no class."""

from dataclasses import dataclass, field
from operator import add
from time import monotonic
from typing import Annotated, Any, Literal, TypedDict

from baton.people import Person
from graph.conversation.values import Draft, Fault, Focus, HandoverReason, Turn
from graph.trail import Trail, extend_trail
from graph.understanding import Understanding

Json = dict[str, Any]
WINDOW = 12
PEOPLE = 10
Verdict = Literal["send", "rewrite", "hand_over"]


def keep_recent(window: list[Json], new: list[Json]) -> list[Json]:
    return [*window, *new][-WINDOW:]


def by_person(known: dict[str, Json], new: dict[str, Json]) -> dict[str, Json]:
    others = [(person, focus) for person, focus in known.items() if person not in new]
    return dict([*others, *new.items()][-PEOPLE:])


class ConversationState(TypedDict, total=False):
    # Input
    event_id: str
    turn: Json
    messages: Annotated[list[Json], keep_recent]
    # Derived
    understanding: Json | None
    focus: Annotated[dict[str, Json], by_person]
    draft: Json | None
    # Control
    fault: Json | None
    objection: str | None  # why the monitor sent the draft back
    verdict: Verdict | None
    reason: HandoverReason | None
    misses: int  # turns in a row that got the customer no further
    tokens: Annotated[int, add]
    # Audit
    path: Annotated[Trail, extend_trail]


@dataclass(frozen=True)
class TurnContext:
    customer: Person
    ticket_id: str
    started: float = field(default_factory=monotonic)


def turn_of(state: ConversationState) -> Turn:
    return Turn.model_validate(state["turn"])


def understanding_of(state: ConversationState) -> Understanding | None:
    stored = state.get("understanding")
    return Understanding.model_validate(stored) if stored else None


def draft_of(state: ConversationState) -> Draft:
    return Draft.model_validate(state.get("draft") or {})


def fault_of(state: ConversationState) -> Fault | None:
    stored = state.get("fault")
    return Fault.model_validate(stored) if stored else None


def focus_of(state: ConversationState, customer: Person) -> Focus:
    return Focus.model_validate(state.get("focus", {}).get(customer.id, {}))
