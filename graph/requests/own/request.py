"""A team's own action or look-up: fill in its fields, then propose or answer."""

from collections.abc import Mapping
from functools import partial

from pydantic import TypeAdapter, ValidationError

from baton.actions import digest
from baton.people import Person
from baton.plugins import Action, Lookup
from baton.wording import Wording, clip
from graph.dialogue.moves import Give, Move, Start, Withdraw
from graph.dialogue.scene import Scene, Served
from graph.dialogue.values import LONGEST_OPENING, Draft, FormOffer, OpenRequest, Part, Proposed
from graph.requests.kind import RequestKind, read_as
from graph.requests.own.fields import ORDER, Fields
from graph.requests.own.lookalikes import Lookalikes
from graph.requests.own.orders import OrderField
from graph.requests.own.reader import OwnReader, changes
from graph.requests.shop.base import other_order
from graph.requests.shop.references import by_items
from graph.understanding import Understanding, read_answer, rules
from tools.calls.dependency import Dependency
from tools.plugins.calling import as_customer, reading
from tools.plugins.fields import Parameter, as_stored, filled, order_field, reason_of
from tools.plugins.loading import title_of

LONGEST_ANSWER = 2500
TEXT = TypeAdapter(str)
# Notes among a request's values. No field's name can begin with an underscore.
UNREAD = "_unread"  # the field to ask for, after a correction that was not understood
FOR_STAFF = "_for_staff"  # a correction has made it something that the plugin does not do


class OwnRequest(RequestKind):
    needs_email = True

    def __init__(self, name: str, plugin: type[Action | Lookup], system: Dependency) -> None:
        self.name, self.plugin, self._system = name, plugin, system
        self.description, self.examples = title_of(plugin), plugin.examples
        self._fields = Fields.of(plugin)
        self.fields = [*self._fields.all.values()]
        self.action = name if issubclass(plugin, Action) else None
        lookalikes = Lookalikes(self.description, self.examples, self.fields)
        self._reader = OwnReader(self._fields, lookalikes, is_an_action=self.action is not None)
        order = order_field(plugin)
        self._order = OrderField(name, self._fill) if order else None
        self._needs_order = bool(order and plugin.model_fields[order.name].is_required())

    async def serve(self, request: OpenRequest, scene: Scene) -> Served:
        if FOR_STAFF in request.values:
            return scene.give_up(request.but(subject=None), "not_offered", "not_offered")
        if unread := request.values.get(UNREAD):
            kept = {name: value for name, value in request.values.items() if name != UNREAD}
            request, field = request.but(values=kept), self._fields.all[unread]
            if field.form != "order":
                return self._ask(request, field, scene.say("own.unread_change"), scene)
        if self._order and (self._needs_order or ORDER in request.values):
            return await self._order.serve(request, scene)
        return await self._fill(request, scene)

    async def checked(self, move: Start | Give, scene: Scene) -> Start | Give:
        earlier = scene.focus.request_of(self.name) if isinstance(move, Give) else None
        return move.model_copy(update={"values": self._fields.checked(move.values, scene, earlier)})

    async def _fill(self, request: OpenRequest, scene: Scene) -> Served:
        try:
            complete = filled(self.plugin, self._fields.typed(request.values))
        except ValidationError as error:
            return self._mend(request, error, scene)
        if isinstance(complete, Lookup):
            return await self._answer(complete, request, scene)
        params = as_stored(complete)
        subject = request.subject or digest(params)
        opening = (
            clip(request.opening, LONGEST_OPENING) if request.opening != scene.turn.text else ""
        )
        proposed = Proposed(kind=self.name, params=params, subject=subject, opening=opening)
        return Served(Draft(proposal=proposed), request.but(missing=None, subject=subject))

    def _mend(self, request: OpenRequest, error: ValidationError, scene: Scene) -> Served:
        say = scene.say
        # A wrong value first, or they would hear of it only after all the other questions.
        faults = (f for f in error.errors() if f["type"] != "default_factory_not_called")
        fault = min(faults, key=lambda fault: fault["type"] == "missing")
        name = next((n for n, own in self._fields.declared.items() if own in fault["loc"]), None)
        kept = {field: value for field, value in request.values.items() if name and field != name}
        if fault["type"] != "missing":
            preface = say("own.unfit", reason=reason_of(fault))
        else:
            preface = say("own.unread") if _is_stuck(request, name, scene) else ""
        field = self._fields.all[name] if name else self.fields[0]
        return self._ask(request.but(values=kept), field, preface, scene)

    def _ask(self, request: OpenRequest, field: Parameter, preface: str, scene: Scene) -> Served:
        say, is_again = scene.say, _is_stuck(request, field.name, scene)
        question = say(f"{self.name}.ask_{self._fields.declared[field.name]}")
        is_unread = preface == say("own.unread")
        if field.form == "text" and read_answer(scene.turn.text):
            is_unread = False  # its hint is for an answer that was too long
        hint = self._hint(field, is_unread, say)
        text, note = (
            say.together([preface, question, hint]),
            say("tried.asked_for", label=field.label),
        )
        draft = Draft(text=text, asks=True, miss=is_again, note=note, evidence=(text,))
        draft = draft.but(form=FormOffer.for_rest_of(request, len(self.fields)))
        return Served(draft, request.but(missing=field.name))

    def _hint(self, field: Parameter, is_unread: bool, say: Wording) -> str:
        if field.name == "amount" and self._fields.currency:
            return say("own.hint_money", currency=self._fields.currency)
        if field.form == "choice":
            is_listed = all(str(choice) in field.question for choice in field.choices)
            choices = say.listed(map(str, field.choices))
            return "" if is_listed else say("own.hint_choice", choices=choices)
        has_hint = field.form in ("date", "number", "text")
        return say(f"own.hint_{field.form}") if is_unread and has_hint else ""

    async def _answer(self, lookup: Lookup, request: OpenRequest, scene: Scene) -> Served:
        say, answer = scene.say, await self.answer_for(lookup, scene.customer)
        if not answer:
            return scene.give_up(request, "unanswered", "no_answer", "own.no_answer")
        note = say("tried.lookup", title=say.to_staff.intent(self.name))
        if lookup.private:
            return Served(Draft(private=answer, note=note))
        return Served(Draft(text=answer, evidence=(answer,), note=note))

    async def answer_for(self, lookup: Lookup, customer: Person) -> str:
        asking = partial(reading, lookup.answer, TEXT, as_customer(customer))
        return clip((await self._system.read(asking)).strip(), LONGEST_ANSWER)

    # What staff run

    def filled_in(self, values: Mapping[str, str]) -> Action | Lookup:
        """From a form. Raises ValidationError."""
        given = {name: value.strip() for name, value in values.items() if value.strip()}
        return filled(self.plugin, self._fields.typed(given))

    def order_in(self, complete: Action | Lookup) -> str | None:
        field = order_field(self.plugin)
        return getattr(complete, field.name) if field else None

    async def for_a_card(self, customer: Person) -> str | None:
        """One try, since a card must not wait for a system that is down."""
        lookup = self.filled_in({})
        assert isinstance(lookup, Lookup)
        return await self._system.optional(
            partial(reading, lookup.answer, TEXT, as_customer(customer))
        )

    # The local reader's part

    async def read(self, part: Part, scene: Scene) -> list[Move]:
        earlier, text, reader = self.earlier(part, scene), part.text, self._reader
        if earlier and reader.wants_something_else(earlier, text, scene):
            return [self.move(part, {FOR_STAFF: "yes"})]
        if earlier and reader.puts_off(earlier, text, scene):
            return [Withdraw(intent=self.name)]
        is_certain = earlier or scene.turn.understanding  # a button, or staff, have chosen it
        if not is_certain and (other := await reader.instead(text, scene)):
            return [other]
        if not earlier and len(texts := self._fields.one_for_each(text)) > 1:
            parts = (Part(text=each, understanding=part.understanding) for each in texts)
            return [move for each in parts for move in await self.read(each, scene)]
        values = self._fields.read(earlier or OpenRequest(intent=self.name), text, scene.today)
        if self._order and await self._gives_order(earlier, part, scene):
            values |= await self._order.values(part, scene)
        elif earlier and not earlier.missing and not changes(earlier, values):
            unread = self._fields.spoken_of(text)
            note = {UNREAD: unread[0]} if unread else {FOR_STAFF: "yes"}
            values = dict.fromkeys(unread, "") | note
        return [self.move(part, values)]

    def continued(
        self, request: OpenRequest, text: str, read: Understanding, scene: Scene
    ) -> Understanding | None:
        reader, slots = self._reader, read.slots
        if read.courtesy:
            return None
        is_elsewhere = reader.wants_something_else(request, text, scene)
        if is_elsewhere or reader.puts_off(request, text, scene):
            is_meant = True
        elif self._order and request.missing == ORDER:
            return self._order.continued(request, text, read, scene)
        elif request.missing:
            is_meant = reader.answers(request, text, read, scene)
        else:
            is_meant = reader.corrects(request, text, read, scene)
            slots = slots.model_copy(update=other_order(text, slots)) if self._order else slots
        # An answer such as a product's name is in no language.
        meant = read_as(read, self.name, slots=slots, continues=True, language=None)
        return meant if is_meant else None

    def is_repeated_by(self, text: str, scene: Scene) -> bool:
        """As by "and INV-2 too" or "sorry, INV-2", after this request for another invoice."""
        is_again = rules.holds("and_what_about", text) or rules.holds("apology", text)
        fresh = OpenRequest(intent=self.name)
        return is_again and "?" not in text and bool(self._fields.read(fresh, text, scene.today))

    def fields_in(self, text: str, scene: Scene) -> list[Parameter]:
        given = self._fields.read(OpenRequest(intent=self.name), text, scene.today)
        return [field for field in self.fields if given.get(field.name)]

    async def _gives_order(self, earlier: OpenRequest | None, part: Part, scene: Scene) -> bool:
        slots = part.understanding.slots
        if earlier is None:
            return self._needs_order or bool(slots.order_ids)
        if earlier.missing:
            return earlier.missing == ORDER
        return bool(other_order(part.text, slots) or by_items(part.text, await scene.orders.all()))


def _is_stuck(request: OpenRequest, field: str | None, scene: Scene) -> bool:
    """This field was asked for, and the answer gave neither it nor any other."""
    before = scene.focus.request_of(request.intent)
    return request.missing == field and not (before and changes(before, request.values))
