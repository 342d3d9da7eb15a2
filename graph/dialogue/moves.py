"""What a message does to the conversation. Both readers give these, and code applies them."""

from typing import Annotated, Literal

from pydantic import Field

from baton.model import Value
from baton.vocabulary import Priority
from graph.dialogue.values import HandoverReason, Notes, Part, Personal
from graph.understanding import Understanding
from graph.understanding.replies import Courtesy


class Start(Notes):
    """Start a request, with the fields that the message gives."""

    type: Literal["start"] = "start"
    intent: str
    text: str  # the words that ask for it
    values: dict[str, str] = {}


class Give(Notes):
    """Give or correct fields of the open request of this kind. An empty value clears a field."""

    type: Literal["give"] = "give"
    intent: str
    text: str
    values: dict[str, str] = {}


class Withdraw(Value):
    type: Literal["withdraw"] = "withdraw"
    intent: str | None = None  # None is the latest


class Ask(Value):
    """A question for the help articles."""

    type: Literal["ask"] = "ask"
    question: str
    earlier: str = ""  # the question before it, which may say what this one is about
    leans_back: bool = False  # it cannot stand without that
    repeats: bool = False  # it is much the same as that


class NotHelped(Value):
    type: Literal["not_helped"] = "not_helped"


class Answer(Value):
    """Accept or refuse the bot's offer. It never confirms a write: only a plain yes does."""

    type: Literal["answer"] = "answer"
    accepts: bool


class WantPerson(Value):
    """The customer wants a person, or the reader judges that they need one."""

    type: Literal["want_person"] = "want_person"
    reason: HandoverReason = "asked"
    why: str = ""  # for staff, in a model's words
    priority: Priority | None = None
    about: str = ""  # the clause that needs one, where the bot serves the rest of the message


class Chat(Value):
    type: Literal["chat"] = "chat"
    about: Courtesy | Literal["chat", "stray_yes", "unchanged", "listening"] = "chat"


class NotForBot(Value):
    """An announcement, or talk between people."""

    type: Literal["not_for_bot"] = "not_for_bot"


class Clarify(Value):
    """A question of the LLM's own."""

    type: Literal["clarify"] = "clarify"
    question: str
    evidence: tuple[str, ...] = ()  # the records that it may quote
    personal: tuple[Personal, ...] = ()


Move = Annotated[
    Start | Give | Withdraw | Ask | NotHelped | Answer | WantPerson | Chat | NotForBot | Clarify,
    Field(discriminator="type"),
]


class Reading(Value):
    """A whole message. With no moves, it was not understood."""

    moves: tuple[Move, ...] = ()
    # Its requests in outline, for the ticket and for trying them again after an outage. The first
    # carries the message's priority, sentiment and language.
    parts: tuple[Part, ...] = Field(min_length=1)
    guess: Move | None = None  # the likeliest move of a message that was not understood
    is_complete: bool = False  # else its parts have yet to be read into moves
    language: str | None = None  # a catalogue's, if the reader finds that it has changed
    by_model: bool = False

    @property
    def understanding(self) -> Understanding:
        return self.parts[0].understanding
