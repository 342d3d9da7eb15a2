"""The values of a plugin's fields: read from a message, or taken from an LLM and checked."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from itertools import pairwise

from baton.plugins import Action, Lookup
from graph.dialogue.scene import Scene
from graph.dialogue.values import OpenRequest
from graph.requests.quoting import customers_words, is_quoted
from graph.understanding import read_extent, read_parameters, rules
from graph.understanding.replies import is_a_stray_yes
from graph.understanding.text import fold
from graph.understanding.values.amounts import NUMBER, read_number, spell_in_digits
from graph.understanding.values.parameters import LONGEST_TEXT, read_reason
from tools.plugins.fields import Parameter, parameters_of
from tools.plugins.loading import title_of

ORDER = "order"
MOST_LISTED = 5


@dataclass(frozen=True)
class Fields:
    all: Mapping[str, Parameter]  # by the name that a request keeps the value under
    declared: Mapping[str, str]  # the plugin's own name for each of those
    examples: Sequence[str]  # the title first
    currency: str

    @classmethod
    def of(cls, plugin: type[Action | Lookup]) -> "Fields":
        """An order is kept under the name that the shop's requests use."""
        own = parameters_of(plugin)
        order = next((field.name for field in own if field.form == "order"), ORDER)
        kept = {field.name: field.name for field in own} | {ORDER: order, order: ORDER}
        return cls(
            all={kept[field.name]: replace(field, name=kept[field.name]) for field in own},
            declared={kept[field.name]: field.name for field in own},
            examples=(title_of(plugin), *plugin.examples),
            currency=getattr(plugin, "currency", None) or "",
        )

    @property
    def has_order(self) -> bool:
        return any(field.form == "order" for field in self.all.values())

    def typed(self, values: Mapping[str, str]) -> dict[str, object]:
        """A choice as it was declared, and an id in capitals where its pattern wants them."""
        return {
            self.declared[name]: self.all[name].as_declared(value)
            for name, value in values.items()
            if name in self.all
        }

    def read(self, request: OpenRequest, text: str, today: date) -> dict[str, str]:
        """Where a correction's reason has values of its own, the clause that corrects decides."""
        found = self._read(request, text, today)
        if request.subject and not any(found.values()) and (said := rules.find("new_value", text)):
            rest = text[said.end() :]
            if not (self.currency or rules.holds("correction", rest)):
                return self._read(request, said[0], today) or found
        return found

    def one_for_each(self, text: str) -> list[str]:
        """The message once for each of the ids that it lists, as in "resend INV-1 and INV-2"."""
        patterns = [field.pattern for field in self.all.values() if field.form == "pattern"]
        ids = list(patterns[0].finditer(text)) if len(patterns) == 1 and patterns[0] else []
        gaps = [text[one.end() : other.start()] for one, other in pairwise(ids)]
        if not (0 < len(gaps) < MOST_LISTED and all(rules.holds("joins_numbers", g) for g in gaps)):
            return [text]
        before, after = text[: ids[0].start()], text[ids[-1].end() :]
        return [f"{before}{id}{after}" for id in dict.fromkeys(each[0] for each in ids)]

    def _read(self, request: OpenRequest, text: str, today: date) -> dict[str, str]:
        fields = [*self.all.values()]
        numbers = [field.name for field in fields if field.form == "number"]
        # "Make it 14" can only be about the one number.
        is_one_number = request.subject and len(numbers) == 1
        asked = request.missing or (numbers[0] if is_one_number else None)
        is_free = any(field.name == asked and field.form == "text" for field in fields)
        is_a_correction = rules.holds("opens_a_correction", text)
        found = read_parameters(
            text, fields, asked, today=today, held=request.values, examples=self.examples
        )
        if self.currency:
            found.pop("amount", None)
            found |= self._sum(request, text, asked, others=found)
        others = {name: value for name, value in found.items() if name != asked}
        if is_free and is_a_correction and others:
            return others
        if is_free:  # a reason such as "we're leaving Figma" does not change the app
            return {name: value for name, value in found.items() if name not in request.values}
        reason = next((field.name for field in fields if _is_a_reason(field)), None)
        if (
            reason
            and reason not in request.values
            and (why := read_reason(text, [*found.values()]))
        ):
            found[reason] = why
        return found

    def spoken_of(self, text: str) -> list[str]:
        """The fields that a correction may be about: those that it names, or else all."""
        words = fold(text)
        named = [name for name, field in self.all.items() if fold(field.label) in words]
        counted = [name for name, field in self.all.items() if field.form in ("number", "date")]
        return named or (counted if re.search(r"\d", words) else []) or [*self.all]

    def checked(
        self, values: Mapping[str, str], scene: Scene, earlier: OpenRequest | None
    ) -> dict[str, str]:
        """A value that fails is cleared, so that the customer is asked and no older one stands."""
        held = earlier.values if earlier else {}
        checked = {
            name: value
            if value == held.get(name)
            else self._checked(self.all[name], value.strip(), scene)
            for name, value in values.items()
            if name in self.all
        }
        asked = self.all.get(earlier.missing or "") if earlier else None
        if asked and asked.form == "text" and checked == {asked.name: ""}:
            # The model has paraphrased their answer, so the answer itself is taken.
            checked |= read_parameters(scene.turn.text, [asked], asked.name, today=scene.today)
        return checked

    def _checked(self, field: Parameter, value: str, scene: Scene) -> str:
        match field.form:
            case "order":  # whose it is, is checked when the request is served
                return value
            case "choice":
                return next((str(c) for c in field.choices if fold(str(c)) == fold(value)), "")
            case "date":
                with suppress(ValueError):
                    return date.fromisoformat(value).isoformat()
            case "number" if re.fullmatch(r"-?\d{1,12}(\.\d{1,6})?", value):
                is_money = self.currency and field.name == "amount"
                return "" if is_money and Decimal(value) not in self._sums(scene) else value
            case "pattern" | "text" if len(value) <= LONGEST_TEXT and is_quoted(value, scene):
                return "" if is_a_stray_yes(value, field.question) else value
        return ""

    def _sums(self, scene: Scene) -> set[Decimal | None]:
        said = spell_in_digits(customers_words(scene))
        return {read_number(digits) for digits in re.findall(NUMBER, said)}

    def _sum(
        self, request: OpenRequest, text: str, asked: str | None, others: dict[str, str]
    ) -> dict[str, str]:
        """An amount that was not understood displaces an earlier one, and is asked for."""
        currency = self.currency
        known = frozenset(words_in(" ".join((*self.examples, *others.values()))))
        extent = read_extent(text, list(others.values()), known=known, is_answer=asked == "amount")
        figure = extent.asked
        if figure and figure.is_in(currency) and figure.is_payable(currency):
            # A bare number may answer the question about another field.
            is_meant = figure.unit or asked in (None, "amount")
            return {"amount": str(figure.amount)} if is_meant else {}
        is_a_correction = not request.missing and "amount" in request.values
        return {"amount": ""} if is_a_correction and extent.speaks else {}


def words_in(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.lower())


def _is_a_reason(field: Parameter) -> bool:
    return field.form == "text" and rules.holds("asks_why", f"{field.label} {field.question}")
