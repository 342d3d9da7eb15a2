"""A person's view of the desk, for the Home tab and /ticket-status. It reads no checkpoint."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from baton import keys
from baton.people import Person
from baton.wording import Wording, clip
from handover.model.events import ButtonClicked
from handover.model.messages import Content, Row, fit_one_message
from handover.model.options import ApprovalOptions
from handover.model.places import Place
from handover.model.ticket import Proposal, Ticket
from handover.model.timeline import TimelineEntry
from handover.model.verbs import ButtonVerb
from handover.rules.approvers import deciders
from handover.rules.form_input import ticket_named
from handover.storage.people import People
from handover.storage.store import TicketStore
from handover.views import saved_answers
from handover.views.approval_card import decided
from handover.views.cards import (
    approval_name,
    button,
    customer_of,
    live_card,
    pick_up_button,
    standing,
)
from handover.views.status import StatusAnswers, status_line
from tools.knowledge.saved.store import SavedAnswers

ROWS = 15
ROWS_IN_A_MESSAGE = (5, 3, 1)  # of each list: the first of these that fits
ENTRIES = 30
PRESENCE = ("away", "back")
ANSWERS = "answers"


@dataclass(frozen=True)
class Overview:
    store: TicketStore
    saved: SavedAnswers
    people: People
    where: Callable[[str, str], Awaitable[Place | None]]  # a conversation's card, by its name
    approvals: ApprovalOptions
    say: Wording

    async def home(self, person: Person, rows: int = ROWS, *, with_own: bool = True) -> Content:
        own = await self.store.of_customer(person, rows) if with_own else []
        if person.is_staff:
            queue = await self._queue(person, rows)
            return Content(more=(*queue, *([_own(own, self.say)] if own else [])))
        return _own(own, self.say.in_language(own[0].language) if own else self.say)

    async def to_command(
        self, person: Person, argument: str, channel: str, *, in_public: bool = False
    ) -> Content:
        """`in_public` is for staff whose whole channel sees the answer."""
        word = argument.strip().lower()
        if not person.is_staff:
            status = StatusAnswers(self.store)
            return Content(text=await status.to_command(person, argument, channel, self.say))
        if in_public:
            person = person.model_copy(update={"staff_channels": person.staff_channels & {channel}})
        if word in ("", "queue", *PRESENCE):
            await self.note_presence(person, word)
            for rows in ROWS_IN_A_MESSAGE:
                if fit_one_message(
                    [queue := await self.home(person, rows, with_own=not in_public)]
                ):
                    break
            return queue
        if word.split()[0] == ANSWERS:
            wanted = word.removeprefix(ANSWERS).strip()
            return saved_answers.to_command(await self.saved.all(), wanted, self.say)
        if (ticket_id := ticket_named(word)) is None:
            return Content(text=self.say("queue.usage"))
        ticket = await self.store.get(ticket_id)
        is_own = ticket and person.is_same(ticket.customer)
        if not (ticket and (ticket.is_open_to(person) or (is_own and not in_public))):
            return Content(text=self.say("queue.not_found", ticket=ticket_id))
        if is_own:  # staff's talk about them is not theirs to read
            return Content(text=status_line(ticket, self.say))
        return Content(more=tuple(await self._timeline(ticket)))

    async def after_click(
        self, person: Person, click: ButtonClicked, *, in_public: bool = False
    ) -> Content:
        """What takes the place of the list that the button was in."""
        shows_answers = click.verb == ButtonVerb.SHOW_ANSWERS and person.is_staff
        argument = f"{ANSWERS} {click.item}" if shows_answers else ""
        return await self.to_command(person, argument, click.place.channel, in_public=in_public)

    async def note_presence(self, person: Person, verb: str) -> None:
        if verb in PRESENCE and person.is_staff:
            await self.people.set_away(person, verb == "away")

    async def _queue(self, person: Person, rows: int) -> list[Content]:
        say, away = self.say, await self.people.is_away(person)
        lists = {
            "overdue": keys.OVERDUE,
            "yours": keys.held_by(person.id),
            "waiting": keys.QUEUE,
            "held": keys.HELD,
        }
        totals: dict[str, int] = {}
        shown: set[str] = set()
        sections = []
        for name, key in lists.items():
            tickets, totals[name] = await self.store.listed(key, rows + len(shown), person)
            if name == "held":
                totals[name] -= totals["yours"]
                tickets = [t for t in tickets if t.owner and t.owner.id != person.id]
            new = [ticket for ticket in tickets if ticket.id not in shown][:rows]
            shown |= {ticket.id for ticket in new}
            more = totals[name] - sum(ticket.id in shown for ticket in tickets)
            if new:
                sections.append(
                    Content(
                        title=say(f"queue.{name}"),
                        rows=tuple([await self._row(ticket) for ticket in new]),
                        footer=say("queue.more", count=f"{more:,}") if more else "",
                    )
                )
        counts = {name: f"{total:,}" for name, total in totals.items()}
        state = say("queue.counts", **counts) if sections else say("queue.empty")
        heading = Content(
            text=say.together([state, say("queue.you_are_away") if away else ""]),
            buttons=(
                button(ButtonVerb.REFRESH, say),
                button(ButtonVerb.BACK if away else ButtonVerb.AWAY, say),
                *([button(ButtonVerb.SHOW_ANSWERS, say)] if await self.saved.has_any() else []),
            ),
        )
        return [heading, *sections]

    async def _row(self, ticket: Ticket) -> Row:
        say, card = self.say, live_card(ticket)
        undecided = [p for p in ticket.open_proposals if p.is_for_staff]
        needs, handover = [self._to_decide(proposal) for proposal in undecided], ticket.handover
        if handover and undecided and handover.needs_only_a_decision:
            handover, card = None, approval_name(undecided[-1])
        if handover:
            needs.append(f"{say(f'reason.{handover.reason}')}: “{clip(ticket.subject, 80)}”")
        holder = say("handover_title.take_over", name=ticket.owner.name) if ticket.owner else ""
        tier = ticket.account.tier if ticket.account else ""
        mark = say("label.confidential") if ticket.confidential_to else ""
        can_be_taken = handover and not ticket.owner
        place = await self.where(ticket.conversation, card) if card else None
        return Row(
            heading=f"{ticket.id} · {customer_of(ticket)}",
            text=clip("\n".join(needs), 250),
            note=" · ".join(filter(None, [standing(ticket), tier, mark, holder])),
            due=ticket.due,
            is_overdue=ticket.is_overdue,
            place=place or (None if ticket.direct or not ticket.place.channel else ticket.place),
            link=say("label.card" if place else "label.conversation"),
            button=pick_up_button(ticket, say) if can_be_taken else None,
            conversation=ticket.conversation,
        )

    def _to_decide(self, proposal: Proposal) -> str:
        say, circle = self.say, deciders(proposal.assessment, self.approvals)
        if proposal.stage == "unsure" or circle is None:
            line = say(f"queue.{proposal.stage}", request=proposal.label)
        else:
            who = circle.name or say("label.seniors")
            line = say("queue.approving_by", who=who, request=proposal.label)
        return f"{line} ({decided(proposal, say)})" if proposal.first_approval else line

    async def _timeline(self, ticket: Ticket) -> list[Content]:
        say = self.say
        row = await self._row(ticket)
        may_be_taken = not ticket.owner and not ticket.archived
        take = pick_up_button(ticket, say) if may_be_taken else None
        row = row.model_copy(update={"button": take})
        entries = await self.store.timeline(ticket, 3 * ENTRIES)
        told = [step for entry in entries if (step := self._step(entry))]
        heading, steps = (
            Content(text=status_line(ticket, self.say), rows=(row,)),
            tuple(told[-ENTRIES:]),
        )
        while steps and not fit_one_message([heading, Content(steps=steps)]):
            steps = steps[1:]
        is_cut = len(told) > len(steps) or len(entries) == 3 * ENTRIES
        footer = say("queue.earlier", ticket=ticket.id) if is_cut else ""
        return [heading, Content(steps=steps, footer=footer)]

    def _step(self, entry: TimelineEntry) -> tuple[float, str] | None:
        key = f"timeline.{entry.kind}"
        if not self.say.has(key) or (entry.details.get("deleted") and entry.details.get("edited")):
            return None
        deadline = entry.details.get("deadline")
        words = self.say(f"deadline.{deadline}") if deadline else " ".join(entry.text.split())
        line = self.say(key, name=entry.by or self.say("label.bot"), text=clip(words, 160))
        return entry.at.timestamp(), line


def _own(tickets: list[Ticket], say: Wording) -> Content:
    rows = (
        Row(
            heading=clip(ticket.subject, 100),
            text=status_line(ticket, say),
            place=ticket.place,
            link=say("home.open"),
        )
        for ticket in tickets
    )
    empty = "" if tickets else say("home.none")
    return Content(title=say("home.title"), text=empty, rows=tuple(rows))
