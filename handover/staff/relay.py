"""Carries words and files between the customer's conversation and a card's thread."""

from collections.abc import Iterable
from typing import Literal

from baton.people import Person
from baton.wording import Wording, clip
from graph.dialogue.values import Utterance
from handover.context.ticket_context import TicketContext
from handover.model.events import FileCopyFailed, MessageReceived
from handover.model.messages import MESSAGE_LENGTH, Content, Outgoing, Quote, in_pieces
from handover.model.places import File, Place
from handover.model.ticket import Attachment
from handover.model.timeline import TimelineEntry, with_notes
from handover.views.cards import latest_card, live_card

QUOTES_IN_A_MESSAGE = 20
COPIES_KEPT = 200
FILES_KEPT = 50


def take_in(
    ctx: TicketContext, role: Literal["customer", "staff"], person: Person, message: MessageReceived
) -> None:
    """Add a message to the transcript, and copy it to the card if there is one."""
    text = with_files(message.text, message.files, ctx.say)
    entry = ctx.record(role, person, text, message.id)
    ticket = ctx.ticket
    if ticket.handover or role == "staff":
        ctx.keep_for_graph(Utterance(role=role, text=text))
    if ticket.handover:
        copy_to_card(ctx, [entry])
    if role == "customer":
        files = passable(ctx, message.files, person, message.place)
        room = max(FILES_KEPT - len(ticket.files), 0)
        ticket.files += [Attachment(file=f, by=person, message=message.id) for f in files[:room]]
        for file in files[room:]:
            name = file.name or ctx.say("label.unnamed")
            ctx.tell_privately(person, message.place, ctx.say("file.stays", file=name))


def with_files(text: str, files: Iterable[File], say: Wording) -> str:
    attached = (say("label.file", name=file.name or say("label.unnamed")) for file in files)
    return " ".join([text, *attached]).strip()


def copy_to_card(ctx: TicketContext, lines: Iterable[TimelineEntry]) -> None:
    """In as few messages as fit. Each is named, so that a deleted message can be taken out."""
    if (card := live_card(ctx.ticket)) is None:
        return
    batches: list[list[TimelineEntry]] = []
    for line in lines:
        for piece in in_pieces(line.text):
            last = batches[-1] if batches else []
            used = sum(len(earlier.by) + len(earlier.text) for earlier in last)
            if not last or used + len(piece) > MESSAGE_LENGTH or len(last) >= QUOTES_IN_A_MESSAGE:
                batches.append([])
            batches[-1].append(line.model_copy(update={"text": piece}))
    for batch in batches:
        outgoing = Outgoing(content=_quoted(batch, ctx.say), under=card)
        name = f"copy:{outgoing.id}"
        copies = ctx.ticket.copies | {name: [line.message or "" for line in batch]}
        ctx.ticket.copies = dict([*copies.items()][-COPIES_KEPT:])
        ctx.send(outgoing.model_copy(update={"name": name}))


def take_back(ctx: TicketContext, deleted: TimelineEntry, timeline: list[TimelineEntry]) -> None:
    """Remove a deleted message's words and files from every card's thread.

    The timeline is that of the ticket in which it was written, as it now stands.
    """
    latest = {entry.message: entry for entry in with_notes(timeline)}
    for name, held in ctx.ticket.copies.items():
        if deleted.message in held:
            lines = [latest[id] for id in dict.fromkeys(held) if id in latest]
            fitting = (e.model_copy(update={"text": clip(e.text, MESSAGE_LENGTH)}) for e in lines)
            ctx.send(Outgoing(content=_quoted(fitting, ctx.say), name=name, replace_only=True))
    if deleted.kind != "note":
        ctx.send(Outgoing(content=Content(), source=deleted.message, retracts=True))
        if card := live_card(ctx.ticket):
            ctx.note(card, ctx.say("handover.deleted", name=deleted.by))


def _quoted(lines: Iterable[TimelineEntry], say: Wording) -> Content:
    def heading(line: TimelineEntry) -> str:
        name = line.by or say("label.bot")
        name = say("label.note", name=name) if line.kind == "note" else name
        is_edit = line.details.get("edited") and not line.details.get("deleted")
        return say("label.edited", name=name) if is_edit else name

    return Content(quotes=tuple(Quote(heading=heading(line), text=line.text) for line in lines))


def pass_files_to_staff(ctx: TicketContext) -> None:
    """A customer's files wait with the ticket until there is a card to put them under."""
    ticket = ctx.ticket
    if (card := live_card(ticket)) is None:
        return
    for kept in ticket.files:
        content = Content(text=ctx.say("file.from_customer", name=kept.by.name))
        ctx.send(Outgoing(content=content, file=kept.file, source=kept.message, under=card))
    ticket.files = []


def pass_files_to_customer(ctx: TicketContext, author: Person, files: Iterable[File]) -> None:
    for file in files:
        signature = Content(text=ctx.say("handover.signature", name=author.name))
        outgoing = Outgoing(content=signature, file=file, to=ctx.ticket.place)
        ctx.send(outgoing)
        ctx.record("staff", author, with_files("", [file], ctx.say), outgoing.id)


def passable(ctx: TicketContext, files: Iterable[File], sender: Person, place: Place) -> list[File]:
    """Whoever sent a file that cannot be passed on is told at once."""
    options, fitting = ctx.team.desk, []
    say = ctx.say.to_staff if sender.is_staff else ctx.say
    for file in files:
        if not file.stays and file.size <= options.file_bytes:
            fitting.append(file)
            continue
        why, limit = "stays" if file.stays else "too_large", f"{options.file_megabytes:g}"
        name = file.name or ctx.say("label.unnamed")
        is_staffs = sender.is_staff and sender.id != ctx.ticket.customer.id
        key = "from_teams_channel" if file.stays and is_staffs else why
        told = say(f"file.{key}", file=name, limit=limit, ticket=ctx.ticket.id)
        ctx.tell_privately(sender, place, told)
        if not sender.is_staff and (card := live_card(ctx.ticket)):
            cause = ctx.say(f"file.cause_{why}", limit=limit)
            ctx.note(card, ctx.say("file.not_from_customer", file=name, cause=cause))
    return fitting


def tell_of_lost_file(ctx: TicketContext, lost: FileCopyFailed) -> None:
    say, name = ctx.say, lost.file.name or ctx.say("label.unnamed")
    key = "file.not_from_customer" if lost.card else "file.not_to_customer"
    ctx.note(lost.card or latest_card(ctx.ticket), say(key, file=name, cause=lost.cause))
    if lost.card:
        ctx.notify(Content(text=say("file.not_passed_on", file=name)))
