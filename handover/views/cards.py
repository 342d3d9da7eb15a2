"""What all of staff's cards share: their names, their buttons and how they name people."""

from collections.abc import Mapping
from typing import Literal

from baton.people import Person
from baton.wording import Wording, clip
from handover.model.messages import Button, Quote, Row
from handover.model.ticket import Act, Handover, Proposal, Ticket
from handover.model.verbs import MINOR_VERBS, ButtonVerb
from tools.trackers.tracker import Issue

QUOTED = 300
FACT = 500  # the whole of a longer one goes under the card
DRAFT_LENGTH = 2000
STYLES: dict[ButtonVerb, Literal["primary", "danger"]] = {
    ButtonVerb.CONFIRM: "primary",
    ButtonVerb.APPROVE: "primary",
    ButtonVerb.REJECT: "danger",
    ButtonVerb.RETIRE_ANSWER: "danger",
}


def approval_name(proposal: Proposal) -> str:
    return f"approval:{proposal.id}"


def handover_name(handover: Handover) -> str:
    return handover_numbered(handover.number)


def handover_numbered(number: int) -> str:
    return f"handover:{number}"


def live_card(ticket: Ticket) -> str | None:
    """The name of the card that staff are watching, if there is one."""
    if ticket.handover:
        return handover_name(ticket.handover)
    waiting = [proposal for proposal in ticket.open_proposals if proposal.on_card]
    return approval_name(waiting[-1]) if waiting else None


def latest_card(ticket: Ticket) -> str:
    """The name of its open card, or else of the last that it had."""
    on_card = [
        approval_name(proposal) for proposal in ticket.proposals.values() if proposal.on_card
    ]
    closed = handover_numbered(ticket.handovers) if ticket.handovers or not on_card else on_card[-1]
    return live_card(ticket) or closed


def connected_facts(ticket: Ticket, own: Mapping[str, str], say: Wording) -> dict[str, str]:
    """What other systems say of the ticket and of its customer."""

    def line(issue: Issue) -> str:
        return f"{issue.key} · {say(f'issue_state.{issue.state}')} · {clip(issue.title, 80)}"

    linked = [f"{line(link.issue)}\n{link.issue.url}" for link in ticket.issues.values()]
    linked += [say("issue.being_filed", title=ticket.filing.title)] if ticket.filing else []
    alike = [] if linked else map(line, ticket.similar_issues)
    facts = {say("issue.label"): "\n".join(linked), say("issue.alike"): "\n".join(alike)}
    facts |= {
        say("run.looked_up", title=k) if k in own else k: v for k, v in ticket.looked_up.items()
    }
    return {label: value for label, value in facts.items() if value}


def due_rows(ticket: Ticket, card: str, say: Wording) -> tuple[Row, ...]:
    running = (each for each in ticket.deadlines.values() if each.card == card and each.due)
    return tuple(
        Row(note=say(f"deadline.{each.kind}").capitalize(), due=each.due, is_overdue=each.breached)
        for each in running
    )


def account_line(ticket: Ticket) -> str:
    account = ticket.account
    return " · ".join(filter(None, [account.name, account.tier])) if account else ""


def card_title(ticket: Ticket, heading: str, say: Wording) -> str:
    mark = say("label.confidential") if ticket.confidential_to else ""
    return " · ".join(filter(None, [ticket.id, heading, mark]))


def can_be_split(ticket: Ticket) -> bool:
    """A caller of the API would never learn of the second ticket."""
    return ticket.place.platform != "api"


def quoted(say: Wording, **texts: str | None) -> tuple[Quote, ...]:
    return tuple(Quote(heading=say(f"label.{k}"), text=text) for k, text in texts.items() if text)


def customer_of(ticket: Ticket) -> str:
    name = ticket.customer.name
    return f"{name}, {ticket.account.name}" if ticket.account else name


def standing(ticket: Ticket) -> str:
    category = f" · {ticket.category}" if ticket.category != "other" else ""
    return ticket.priority.capitalize() + category


def button(
    verb: ButtonVerb, say: Wording, item: str = "", version: int = 0, *, primary: bool = False
) -> Button:
    return Button(
        verb=verb,
        label=say(f"button.{verb}"),
        item=item,
        version=version,
        style="primary" if primary else STYLES.get(verb),
        minor=verb in MINOR_VERBS,
    )


def pick_up_button(ticket: Ticket, say: Wording) -> Button:
    return button(ButtonVerb.PICK_UP, say, ticket.id, ticket.closings)


def who(person: Person, say: Wording) -> str:
    address = say("label.linked", address=person.email) if person.linked else person.email
    return f"{person.name} ({address or say('label.no_email')})"


def actor_name(act: Act | None, say: Wording) -> str:
    return act.by.name if act and act.by else say("label.bot")
