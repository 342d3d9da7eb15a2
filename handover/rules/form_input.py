"""Reads what staff typed or chose in a form. Each refusal names the field to mend."""

import re
from decimal import Decimal

from pydantic import ValidationError

from baton.model import Value
from baton.vocabulary import Priority
from baton.wording import Wording
from handover.model.events import ButtonClicked
from handover.model.messages import as_shown
from handover.model.options import TeamOptions
from handover.model.refusal import NotAllowed
from handover.model.verbs import ButtonVerb

E_MAIL = r"[^@\s<>,;]{1,64}@[\w-]+(\.[\w-]+){1,8}"


class Correction(Value):
    """Only what its author changed."""

    intent: str | None = None
    category: str | None = None
    priority: Priority | None = None


def read_amount(typed: str, example: str, say: Wording) -> Decimal:
    """Anything ambiguous, such as 1,200, is refused."""
    bare = typed.strip(" $€£¥")
    if re.fullmatch(r"[0-9]{1,12}(\.[0-9]{1,3}|,[0-9]{1,2})?", bare) and bare.strip("0.,"):
        return Decimal(bare.replace(",", "."))
    raise NotAllowed(say("refusal.not_an_amount", example=example))


def read_refund(click: ButtonClicked, say: Wording) -> tuple[str, Decimal]:
    order = click.values.get("order", "").strip("# ")
    if not re.fullmatch(r"\w[\w-]{0,63}", order):
        raise NotAllowed(say("refusal.not_an_order"), "order")
    return order, read_amount(click.typed, "20.00", say)


def read_ticket(click: ButtonClicked, say: Wording) -> str:
    if (named := ticket_named(click.typed)) is None:
        raise NotAllowed(say("refusal.not_a_ticket"))
    return named


def read_issue(click: ButtonClicked, say: Wording) -> str:
    """What they typed counts before what they chose."""
    if not (named := click.typed.strip() or click.values.get("similar")):
        raise NotAllowed(say("issue.name_one"))
    return named


def read_runnable(click: ButtonClicked, team: TeamOptions, say: Wording) -> str:
    name = click.item if click.verb == ButtonVerb.RUN_WITH else click.typed
    if name not in team.runnable:
        raise NotAllowed(say("refusal.choose_one"))
    return name


def ticket_named(typed: str) -> str | None:
    """People also type 1042, t-1042 and #1042."""
    named = re.fullmatch(r"[#\s]*(?:T[-\s]?)?([0-9]{1,12})[\s.?]*", typed, re.IGNORECASE)
    return f"T-{named[1]}" if named else None


def read_address(click: ButtonClicked, say: Wording) -> str | None:
    if click.typed and not re.fullmatch(E_MAIL, click.typed):
        raise NotAllowed(say("refusal.not_an_address"))
    return click.typed.lower() or None


def read_correction(click: ButtonClicked, team: TeamOptions, say: Wording) -> Correction:
    if (intent := click.values.get("intent")) and intent not in team.intents:
        raise NotAllowed(say("refusal.choose_one"), "intent")
    if (category := click.values.get("category")) and category not in team.category_names:
        raise NotAllowed(say("refusal.choose_one"), "category")
    given = {name: click.values.get(name) for name in Correction.model_fields}
    changed = {k: v for k, v in given.items() if v and v != click.values.get(as_shown(k))}
    try:
        return Correction.model_validate(changed)
    except ValidationError as error:
        raise NotAllowed(say("refusal.choose_one"), str(error.errors()[0]["loc"][0])) from None
