"""What the API takes and gives."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StrictBool, StringConstraints

from baton.text import storable
from baton.vocabulary import Priority
from handover.model.ticket import Status
from handover.rules.form_input import E_MAIL

LONGEST_REPLY = 4000
Action = Literal[
    "confirm", "decline",
    "approve", "edit", "reject", "mark_done", "mark_failed",
    "take_over", "reply", "send_draft", "discard", "retry", "hand_back", "resolve",
    "assign", "release", "refund", "link", "correct", "merge",
]  # fmt: skip


def _words(text: str) -> str:
    if not (kept := storable(text).strip()):
        raise ValueError("Give some text")
    return kept


Words = Annotated[str, StringConstraints(min_length=1), AfterValidator(_words)]
Name = Annotated[
    str, StringConstraints(max_length=254, pattern=r"^[^\x00-\x1f]+$"), AfterValidator(_words)
]
Address = Annotated[
    str, StringConstraints(max_length=254, pattern=f"^{E_MAIL}$"), AfterValidator(_words)
]
Short = Annotated[str, StringConstraints(max_length=254)]


class Body(BaseModel):
    """A field that Baton does not know is an error, so that no caller counts on its effect."""

    model_config = ConfigDict(extra="forbid")


class NewMessage(Body):
    text: Words


class NewTicket(NewMessage):
    email: Address = Field(description="Your server vouches that the writer owns it")


class NewRating(Body):
    score: Literal["good", "okay", "poor"]


class NewFeedback(Body):
    message: Short = Field(description="An id from `asks_for_feedback`")
    helpful: StrictBool


class AnswerWords(Body):
    questions: list[Words] = Field(
        description="The ways in which a customer might ask for it", min_length=1
    )
    answer: Words


class NewSavedAnswer(AnswerWords):
    id: Short = Field(description="An id from the ticket's `answers_to_save`")
    by: Name


class Retirement(Body):
    version: int = Field(ge=1, description="The version that you read, so that no edit is lost")
    by: Name


class AnswerEdit(AnswerWords, Retirement):
    pass


class AnswerToSave(BaseModel):
    """What staff answered, with the customer's details taken out."""

    id: str
    questions: list[str]
    answer: str


class SavedAnswerView(BaseModel):
    id: str = Field(examples=["A-1042"])
    questions: list[str]
    answer: str
    version: int
    ticket: str
    by: str
    at: datetime


class SavedAnswerList(BaseModel):
    answers: list[SavedAnswerView]


class Decision(Body):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: Short = Field(description="An id from the ticket's `waiting`")
    action: Action
    by: Name = Field(description="Who decides: their e-mail address, or a name")
    amount: Short | None = Field(None, description="For `edit` and `refund`")
    text: Annotated[str, StringConstraints(max_length=LONGEST_REPLY)] | None = Field(
        None, description="For `reply`; for `reject`, a reason that the customer reads"
    )
    order: Short | None = Field(None, description="For `refund`")
    email: Short | None = Field(None, description="For `link`. Empty removes the link")
    to: Name | None = Field(None, description="For `assign`")
    # A field added since the first release is left out of a body's digest unless it is given.
    # Otherwise a request that is sent again after an upgrade would count as a different one.
    into: Short | None = Field(
        None, description="For `merge`: the ticket that goes on", exclude_if=lambda v: v is None
    )
    intent: str | None = Field(
        None, max_length=40, description="For `correct`, as are the next two"
    )
    category: Short | None = None
    priority: Priority | None = None


class Accepted(BaseModel):
    id: str = Field(examples=["T-1042"])


class Message(BaseModel):
    id: str | None = Field(description="Null for the press of a button")
    sender: Literal["customer", "bot", "staff"] = Field(serialization_alias="from")
    name: str | None = Field(description="Given only for a member of staff")
    text: str
    at: datetime


class Waiting(BaseModel):
    id: str
    kind: Literal["confirmation", "approval", "handover"]
    request: str | None = None
    actions: list[str] = Field(description="The actions that this token may take")
    card: dict[str, str] | None = Field(None, description="What staff's card shows")


class Summary(BaseModel):
    id: str
    status: Status
    opened_at: datetime
    # These are for staff alone.
    customer: str | None = None
    email: str | None = None
    account: str | None = None
    priority: Priority | None = None
    category: str | None = None
    owner: str | None = None
    due: datetime | None = None


class TicketView(Summary):
    messages: list[Message]
    waiting: list[Waiting]
    asks_for_rating: bool = False
    asks_for_feedback: list[str] = Field([], description="The messages that can be marked, by id")
    answers_to_save: list[AnswerToSave] = Field([], description="For staff alone")


class TicketPage(BaseModel):
    tickets: list[Summary]
    next: int | None = Field(description="Give it as `after` for the next page")


class HistoryItem(BaseModel):
    at: datetime
    kind: str
    by: str
    text: str
    details: dict[str, Any]


class History(BaseModel):
    entries: list[HistoryItem]
    next: int | None = Field(description="Give it as `after` for the next page")
