"""A team's topic: a kind of request that needs no code, and goes to staff."""

from collections.abc import Iterator
from typing import Annotated, Self

from pydantic import Field, StringConstraints, field_validator, model_validator

from baton.model import Options
from baton.vocabulary import Priority
from baton.wording import clip, without_blanks
from graph.dialogue.moves import Give, Move, Start
from graph.dialogue.scene import Scene, Served
from graph.dialogue.values import Draft, FormOffer, OpenRequest, Part
from graph.requests.kind import RequestKind, read_as
from graph.requests.quoting import is_quoted
from graph.requests.registry import is_specific
from graph.understanding import CONFIDENT, Understanding, rules
from graph.understanding.replies import is_a_stray_yes
from tools.plugins.fields import Parameter

LONGEST_ANSWER = 500  # on the card; the transcript has the whole
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class TopicOptions(Options):
    """One of the [topics] tables of baton.toml."""

    examples: list[Words] = Field(min_length=1)
    title: Words | None = Field(None, max_length=60)
    priority: Priority = "normal"
    channel: Words | None = None
    questions: list[Annotated[Words, Field(max_length=200)]] = Field([], max_length=5)
    confidential: bool = False

    @field_validator("questions")
    @classmethod
    def _differ(cls, questions: list[str]) -> list[str]:
        if repeated := [each for each in questions if questions.count(each) > 1]:
            raise ValueError(f'"{repeated[0]}" is asked twice. Remove one')
        return questions

    @model_validator(mode="after")
    def _has_readers(self) -> Self:
        if self.confidential and not self.channel:
            raise ValueError(
                "A confidential topic needs a channel, whose members alone read its tickets. "
                'Name a private one, as in channel = "C0123PEOPLE"'
            )
        return self


class Topic(RequestKind):
    def __init__(self, name: str, options: TopicOptions) -> None:
        self.name, self.options = name, options
        self.description = options.title or name.replace("_", " ").capitalize()
        self.examples = options.examples
        self.fields = [
            Parameter(f"answer_{number}", question, question, "text")
            for number, question in enumerate(options.questions, start=1)
        ]

    def sentences(self) -> Iterator[tuple[str, str]]:
        """They join the catalogue, so that they can be reworded and translated like any other."""
        own = {f"intent.{self.name}": self.description, f"meaning.{self.name}": self.description}
        own |= {f"{self.name}.ask_{field.name}": field.question for field in self.fields}
        return ((key, without_blanks(text)) for key, text in own.items())

    def continued(
        self, request: OpenRequest, text: str, read: Understanding, scene: Scene
    ) -> Understanding | None:
        """An answer may read like any request, so only a plain change of subject is not one."""
        is_another = (
            read.confidence >= CONFIDENT and is_specific(read.intent) and read.intent != self.name
        )
        is_a_question = text.rstrip().endswith(("?", "？")) and len(text.split()) != 1
        if is_a_question and not rules.holds("a_guess", text):
            return None
        if not request.missing or (is_another and rules.holds("asks_another_thing", text)):
            return None
        return read_as(read, self.name, continues=True, courtesy=None, language=None)

    async def read(self, part: Part, scene: Scene) -> list[Move]:
        earlier = self.earlier(part, scene)
        return [
            self.move(part, {earlier.missing: part.text} if earlier and earlier.missing else {})
        ]

    async def checked(self, move: Start | Give, scene: Scene) -> Start | Give:
        """Staff read the answers as the customer's, so a model's paraphrase is not kept."""
        move, earlier = await super().checked(move, scene), scene.focus.request_of(self.name)
        values = {name: value for name, value in move.values.items() if is_quoted(value, scene)}
        if earlier and earlier.missing and earlier.missing in move.values:
            values.setdefault(earlier.missing, scene.turn.text)
        return move.model_copy(update={"values": values})

    async def serve(self, request: OpenRequest, scene: Scene) -> Served:
        """What is urgent does not wait for its answers, which join the card as they come."""
        say, values, options, turn = scene.say, request.values, self.options, scene.turn
        stray = {f.name for f in self.fields if is_a_stray_yes(values.get(f.name, ""), f.question)}
        values = {name: value for name, value in values.items() if name not in stray}
        request = request.but(values=values)
        answers = {
            f.label: clip(values[f.name], LONGEST_ANSWER) for f in self.fields if f.name in values
        }
        note = say("tried.topic", title=say.to_staff.intent(self.name))
        draft = Draft(
            details=answers, note=note, priority=options.priority, channel=options.channel
        )
        missing = next((field for field in self.fields if field.name not in values), None)
        if missing is None:
            thanks = say("topic.answered") if request.missing else ""
            return Served(draft.but(text=thanks, needs_person="topic"))
        question, asking = say(f"{self.name}.ask_{missing.name}"), request.but(missing=missing.name)
        # The desk takes "no" to a draft that asks for a detail as "never mind".
        may_be_no = rules.holds("yes_or_no", missing.question)
        draft = draft.but(text=question, asks=not may_be_no, evidence=(question,))
        draft = draft.but(form=FormOffer.for_rest_of(request, len(self.fields)))
        if options.priority == "urgent" or turn.with_staff or turn.from_staff:
            return Served(draft.but(needs_person="topic"), asking)
        return Served(draft, asking.but(unserved="topic"))
