"""Keeps, from each turn, the audit trail and what a handover card would show."""

import re
from collections.abc import Mapping, Sequence

from baton.wording import clip
from graph.conversation.graph import TurnResult
from graph.dialogue.values import Draft
from graph.requests.registry import is_specific
from graph.understanding import CONFIDENT, Understanding
from handover.context.ticket_context import TicketContext
from handover.model.ticket import STILL_THE_BOTS
from handover.rules.routing import category_of
from handover.rules.service import lacks_answer
from handover.views.cards import QUOTED

_E_MAIL = re.compile(r"\w@\w")
MESSAGES_KEPT = 40
DETAILS_KEPT = 8


def record_turn(
    ctx: TicketContext,
    text: str,
    result: TurnResult,
    messages: Sequence[str],
    versions: Mapping[str, str],
) -> None:
    ticket, draft, understood = ctx.ticket, result.draft, result.understanding
    ticket.turns += 1
    ticket.lacks_answer = lacks_answer(ticket, draft, had_fault=result.fault is not None)
    ctx.tried(draft.note)
    ticket.order = draft.order or ticket.order
    ticket.details = dict([*(ticket.details | draft.details).items()][-DETAILS_KEPT:])
    ticket.channel = ticket.channel or draft.channel
    ticket.had_topic |= "topic" in (draft.needs_person, *(r.unserved for r in result.open_requests))
    ticket.raise_priority(draft.priority or "low")
    if understood and not draft.silent:
        _note_question(ctx, messages[0] if messages else ctx.event_id, understood, draft)
        _note_understanding(ctx, text, messages or [ctx.event_id], understood, draft.for_staff)
    # Unanswered questions are quoted in reports.
    is_personal = bool(understood and understood.slots.address) or bool(_E_MAIL.search(text))
    ctx.record(
        "turn",
        text=draft.note,
        message=ctx.event_id,
        category=ticket.category,
        priority=ticket.priority,
        unanswered=(draft.unanswered and not is_personal) or None,
        intent=understood.intent if understood else None,
        confidence=round(understood.confidence, 2) if understood else None,
        path=result.path,
        fault=(result.fault.cause or result.fault.kind) if result.fault else None,
        tokens=result.tokens,
        versions=dict(versions),
    )


def _note_question(ctx: TicketContext, message: str, read: Understanding, draft: Draft) -> None:
    """Staff's answer is worth saving if it is to a general question, and not about an order."""
    ticket, is_sure = ctx.ticket, read.confidence >= CONFIDENT
    is_an_aside = read.intent in ("talk_to_human", "smalltalk") and is_sure
    is_for_articles = draft.unanswered or bool(draft.articles)
    if read.slots.order_ids or (draft.order_id and not is_for_articles):
        ticket.open_question = ticket.open_question if ticket.is_with_staff else None
        return
    if draft.did_not_help or ((is_an_aside or read.continues) and not is_for_articles):
        return
    if ticket.is_with_staff:
        ticket.open_question = ticket.open_question or (message if draft.unanswered else None)
    elif ctx.team.desk.shadow and draft.articles and not draft.unanswered:
        ticket.open_question = None  # staff will send the bot's own answer
    else:
        is_general = is_for_articles or not (is_sure and is_specific(read.intent))
        ticket.open_question = message if is_general else None


def _note_understanding(
    ctx: TicketContext,
    text: str,
    messages: Sequence[str],
    understood: Understanding,
    suggestion: str | None,
) -> None:
    """Staff need the request behind "can I talk to someone?", so that does not replace it."""
    ticket, earlier = ctx.ticket, ctx.ticket.understanding
    ticket.had_request |= understood.intent != "smalltalk"
    ticket.raise_priority(understood.priority)
    category = category_of(text, understood, ctx.team)
    if category != "other" and not ticket.category_is_staffs:
        ticket.category = category
    if understood.intent == "ticket_status" and ticket.request:
        return  # it is about the request, and is no new one
    # While it is in the queue, the card stays about the request that staff are to deal with.
    is_queued = ticket.handover and ticket.handover.reason not in ("shadow", *STILL_THE_BOTS)
    if is_queued and ticket.request and earlier:
        slots = earlier.slots if earlier.slots.order_ids else understood.slots
        is_same = earlier.intent == understood.intent
        ticket.understanding = earlier.model_copy(update={"slots": slots}) if is_same else earlier
    elif understood.intent not in ("talk_to_human", "smalltalk"):
        goes_on = earlier and earlier.intent == understood.intent and understood.continues
        if not goes_on and (request := clip(text, QUOTED)) != ticket.request:
            ticket.request, ticket.request_id = request, messages[0]
        begun = ticket.request_messages if goes_on else []
        ticket.request_messages = [*dict.fromkeys([*begun, *messages])][-MESSAGES_KEPT:]
        ticket.understanding, ticket.suggestion = understood, suggestion
    elif earlier is None:
        ticket.understanding = understood
    elif understood.sentiment != "neutral":
        ticket.understanding = earlier.model_copy(update={"sentiment": understood.sentiment})
