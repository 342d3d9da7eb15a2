"""Reads the parameters of a team's action from a message. What is in doubt is left to be asked."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from graph.understanding import rules
from graph.understanding.markup import without_markup
from graph.understanding.replies import is_a_stray_yes
from graph.understanding.text import fold, tidy
from graph.understanding.values.amounts import MONEY, NUMBER, read_number, spell_in_digits
from graph.understanding.values.date_fields import DateFields
from graph.understanding.values.dates import find_dates, without_dates
from tools.plugins.fields import Parameter

LONGEST_TEXT = 12_000  # as long as a stack trace
LONGEST_REASON = 500  # of one that was not asked for
_NUMBER = re.compile(rf"(?<![a-z\d.,#/-]){NUMBER}(?![a-z\d/%:])")
_CLAUSE = re.compile(r"[,.;!] (?!(?:or|and|plus|minus|each|per|in total|total)\b)")
_SEVERAL = re.compile(r"\d ?(?:or|to|-) ?\d")


def read_parameters(
    text: str,
    parameters: Sequence[Parameter],
    asked: str | None = None,
    *,
    today: date,
    held: Mapping[str, str] | None = None,
    examples: Sequence[str] = (),
) -> dict[str, str]:
    """An empty value is one that the message changes in a way that was not understood.

    `asked` names the parameter that the message answers, which then needs no label. `held` has the
    values so far, and `examples` the action's title and then its examples.
    """
    plain, found = without_markup(text), dict[str, str]()
    words = fold(plain)
    if fields := [parameter for parameter in parameters if parameter.form == "date"]:
        days = {
            f.name: date.fromisoformat(day) for f in fields if (day := (held or {}).get(f.name))
        }
        found = DateFields(fields, days, today).read(words, asked)
        words = without_dates(words, find_dates(words, today))
    numbers = [parameter for parameter in parameters if parameter.form == "number"]
    shapes = [(p.form, p.choices, p.pattern) for p in parameters]
    for parameter in parameters:
        is_asked = parameter.name == asked
        # Two fields with the same choices cannot be told apart, so each needs its own answer.
        is_distinct = (
            is_asked or shapes.count((parameter.form, parameter.choices, parameter.pattern)) == 1
        )
        match parameter.form:
            case "choice" if is_distinct:
                values = _choices(fold(plain), [str(choice) for choice in parameter.choices])
            case "number":
                own = examples if len(numbers) == 1 else ()
                values = set(_numbers(words, parameter, own, is_asked=is_asked))
            case "pattern" if parameter.pattern and is_distinct:
                values = _matches(tidy(plain), parameter.pattern)
            case "text" if is_asked and len(text) <= LONGEST_TEXT:
                values = set() if is_a_stray_yes(text, parameter.question) else {text.strip()}
            case _:
                values = set()
        if len(values) == 1:
            found[parameter.name] = values.pop()
    return found


def read_reason(text: str, values: Sequence[str]) -> str | None:
    """Why they ask, in their own words. `values` are the other parameters, as they were read."""
    text = tidy(text)
    ends = (m.end() for v in values if v for m in re.finditer(re.escape(v), text, re.IGNORECASE))
    after_values = text[max(ends, default=len(text)) :]
    found = rules.find("states_why", text) or rules.find("gives_a_purpose", after_values)
    reason = found["reason"].strip(" ,") if found else ""
    return reason if 0 < len(reason) <= LONGEST_REASON else None


def _matches(text: str, pattern: re.Pattern[str]) -> set[str]:
    found = pattern.finditer(text)
    return {each[0] for each in found if not rules.holds("refuses_next", text[: each.start()])}


def _choices(words: str, choices: list[str]) -> set[str]:
    leads = {}
    # Longest first, so that "Office 365" is not also "Office".
    for choice in sorted(choices, key=len, reverse=True):
        spelled = "[ _-]?".join(map(re.escape, re.split(r"[ _-]", fold(choice))))
        named = re.compile(rf"(?<![a-z\d]){spelled}(?![a-z\d])")
        for lead in (words[: each.start()] for each in named.finditer(words)):
            if not (rules.holds("refuses_next", lead) or rules.holds("has_next", lead)):
                leads[choice] = lead
        words = named.sub("¦", words)
    wanted = {choice for choice, lead in leads.items() if not rules.holds("leaves_next", lead)}
    return wanted if len(leads) > 1 else set(leads)


def _numbers(
    words: str, parameter: Parameter, examples: Sequence[str], *, is_asked: bool
) -> Iterator[str]:
    """Beside its name, as an increase, or alone in an answer. So "2 weeks" is never 2 days."""
    name = _nouns(parameter, examples)
    words = re.sub(rf"(?<=\d)(?={name})", " ", words)
    words = re.sub(rf"\b(?:one|an?)(?= (?:more |extra |additional )?{name})", "1", words)
    words = re.sub(rf"\bone(?= (?:more |extra )?(?!{_units()})[a-z]+ {name})", "1", words)
    words = re.sub(rf"\banother(?= {name})", "1 more", words)
    words = MONEY.sub("sum", spell_in_digits(rules.compiled("lone_one")[0].sub(" 1 ", words)))
    is_a_total = rules.holds("a_total", parameter.question)
    is_an_increase = rules.holds("an_increase", " ".join((parameter.question, *examples[:1])))
    totals = rules.find("from_one_total_to_another", words)
    if totals and re.search(name, words) and len(_NUMBER.findall(words)) == 2:
        old, new = int(totals["old"]), int(totals["new"])
        if is_a_total or (is_an_increase and new > old):
            yield str(new if is_a_total else new - old)
        return
    if _SEVERAL.search(words):
        return
    is_a_change = not is_a_total and (
        is_an_increase or rules.holds("lessens", " ".join((parameter.question, *examples[:1])))
    )
    found: dict[bool, list[str]] = {True: [], False: []}
    has_a_total = False
    for number in _NUMBER.finditer(words):
        before, after = words[: number.start()], words[number.end() :]
        is_more = rules.holds("more_before", before) or rules.holds("more_after", after)
        is_more |= bool(re.match(rf" ?{name} (?:more|extra)\b", after))
        gives_a_total = rules.holds("total_before", before) or rules.holds("total_after", after)
        is_held = not is_more and (
            rules.holds("has_next", before)
            or rules.holds("leaves_next", before)
            or rules.holds("had_before", after)
        )
        if is_held or rules.holds("refuses_next", before):
            continue
        if (is_a_change and gives_a_total and not is_more) or (is_a_total and is_more):
            has_a_total |= is_a_change  # so a number that is no increase is what they have now
            continue
        is_named = re.match(
            rf"(?:[ -](?!{_units()})[a-z]+){{0,2}}?[ -]?{name}", after
        ) or re.search(rf"\b{name} ?(?:[:=#]|to|by|should be)? ?$", before)
        is_bare = rules.holds("counts_nothing", after)
        is_alone = is_asked and _is_only_a_number(
            _CLAUSE.split(before)[-1], _CLAUSE.split(after)[0]
        )
        if is_named or is_alone or (is_bare and is_more and is_a_change and examples):
            found[is_more].append(number[0])
    typed = found[True] or ([] if has_a_total else found[False])
    yield from (str(value) for digits in typed if (value := read_number(digits)) is not None)


def _nouns(parameter: Parameter, examples: Sequence[str]) -> str:
    """A pattern for its own name, and for whatever else its question or the examples count."""
    counted = (
        m["noun"] for e in examples for r in rules.compiled("counted") for m in r.finditer(fold(e))
    )
    nouns = {fold(parameter.label), *(noun for noun in counted if not rules.holds("a_unit", noun))}
    if examples:
        nouns.update(
            found["noun"] for found in rules.find_all("how_many", fold(parameter.question))
        )
        after_numbers = re.findall(r"\d ?([a-z]{2,4})\b", fold(" . ".join(examples)))
        nouns.update(word for word in after_numbers if _is_short_for(word, parameter.label))
    either = "|".join(re.escape(noun.removesuffix("s")) for noun in sorted(nouns))
    return rf"(?:{re.sub('en[cs]e', 'en[cs]e', either)})s?\b"  # British or American


def _is_short_for(word: str, label: str) -> bool:
    """As "gb" is for "gigabytes". An example's "1 TB" must not teach that a TB is one of those."""
    is_a_word = rules.holds("a_unit", word) or rules.holds("around_a_number", word)
    return not is_a_word and bool(re.search(r"\b" + "[a-z]*".join(word), fold(label)))


def _units() -> str:
    return "|".join(each.pattern for each in rules.compiled("a_unit"))


def _is_only_a_number(before: str, after: str) -> bool:
    """It may count people or things in other words, as in "4 analysts", but not in other units."""
    left = rules.without("around_a_number", after).split()
    is_a_plural = len(left) == 1 and left[0].endswith("s") and not rules.holds("a_unit", left[0])
    return not rules.without("around_a_number", before) and (not left or is_a_plural)
