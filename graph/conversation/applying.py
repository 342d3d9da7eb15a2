"""Applies a message's moves to the open requests. It looks at none of the customer's words."""

from dataclasses import replace

from baton.wording import clip
from graph.dialogue.moves import (
    Answer,
    Ask,
    Chat,
    Clarify,
    Give,
    Move,
    NotForBot,
    NotHelped,
    Reading,
    Start,
    WantPerson,
    Withdraw,
)
from graph.dialogue.scene import Scene, Served
from graph.dialogue.values import LONGEST_OPENING, Draft, Focus, OpenRequest, Part
from graph.requests.registry import Registry
from graph.understanding import Understanding

MOST_OPEN = 6
Applied = tuple[Draft, Focus]


async def apply_moves(reading: Reading, scene: Scene, kinds: Registry) -> Applied:
    """One reply asks one question, so a request that needs a second one waits its turn."""
    draft, focus = Draft(silent=True, miss=True), scene.focus
    moves = sorted(reading.moves, key=lambda move: isinstance(move, Answer))
    if any(isinstance(move, Answer) for move in moves):
        moves = [move for move in moves if not isinstance(move, Chat)]
    for move in moves:
        is_a_change = isinstance(move, Start) and move.intent in kinds and kinds[move.intent].action
        if isinstance(move, Answer | Chat) and (
            draft.waits or (isinstance(move, Chat) and draft.text)
        ):
            continue
        if not (draft.waits and is_a_change):
            more, moved = await _apply(move, reading, replace(scene, focus=focus), kinds)
            if not (draft.waits and more.waits and isinstance(move, Start | Give)):
                draft = more.followed_by(draft) if draft.waits else draft.followed_by(more)
                focus = moved
                continue
        if isinstance(move, Start | Give):
            draft = draft.but(later=(*draft.later, _for_later(move, reading, focus)))
    if any(isinstance(move, Start | Ask) for move in moves):
        return await _with_reminder(draft, replace(scene, focus=focus), kinds)
    return draft, focus


async def _apply(move: Move, reading: Reading, scene: Scene, kinds: Registry) -> Applied:
    say, focus, turn = scene.say, scene.focus, scene.turn
    match move:
        case Start() | Give():
            return await _serve(_request(move, focus), reading, scene, kinds)
        case Ask(question=question, earlier=earlier):
            values = {"earlier": earlier, "subject": earlier if move.leans_back else ""}
            values |= {"repeats": "yes"} if move.repeats else {}
            request = OpenRequest(intent="question", opening=question, values=values)
            return await _serve(request, reading, scene, kinds)
        case Withdraw(intent=intent):
            return _withdraw(intent, scene, kinds)
        case NotHelped():
            request = OpenRequest(intent="complaint", opening=turn.text)
            return _ended(request, scene.give_up(request, "not_helped", "not_helped"), focus, kinds)
        case WantPerson(about=about) if about:
            return _pass_on(about, scene)
        case WantPerson(reason="not_offered" | "language" | "no_email" as reason):
            request = OpenRequest(intent="talk_to_human", opening=turn.text)
            return _ended(request, scene.give_up(request, reason, reason), focus, kinds)
        case WantPerson(reason=reason, why=why, priority=priority):
            details = {say("label.by_model"): why} if why else {}
            return Draft(needs_person=reason, priority=priority, details=details), focus
        case Answer(accepts=True) if turn.confirming:
            again = say("confirm.again", request=turn.confirming.name)
            return Draft(text=again, repeats_confirmation=True, evidence=(again,)), focus
        case Answer(accepts=True) if turn.offered:
            return Draft(needs_person="asked"), focus
        case Answer(accepts=False) if turn.offered:
            offered = next((each for each in reversed(focus.requests) if each.unserved), None)
            others = tuple(each for each in focus.requests if each is not offered)
            return Draft(text=say("reply.dropped")), focus.but(requests=others)
        case Answer(accepts=False) if turn.confirming:
            return _withdraw(None, scene, kinds)
        case Clarify(question=question):
            asking = OpenRequest(intent="question", opening=turn.text, unserved="unfinished")
            draft = Draft(text=question, model_text=question, asks=True, miss=True)
            draft = draft.but(evidence=move.evidence, personal=move.personal)
            return _ended(asking, Served(draft, asking.but(missing="question")), focus, kinds)
        case NotForBot():
            return Draft(silent=True), focus
        case _:
            return _chat(move.about if isinstance(move, Chat) else "ack", scene, kinds), focus


def _pass_on(clause: str, scene: Scene) -> Applied:
    """The talk stays with the rest of the message."""
    request, focus = OpenRequest(intent="talk_to_human", opening=clause), scene.focus
    served = scene.give_up(request, "not_offered", "not_offered", "reply.in_part")
    details = {scene.say("label.left_over"): clip(clause, LONGEST_OPENING)}
    requests = (*filter(None, [served.request]), *focus.requests)
    return served.draft.but(details=details), focus.but(requests=requests[-MOST_OPEN:])


def _request(move: Start | Give, focus: Focus) -> OpenRequest:
    earlier = focus.request_of(move.intent) if isinstance(move, Give) else None
    request = earlier or OpenRequest(intent=move.intent, opening=move.text)
    values = {name: value for name, value in (request.values | move.values).items() if value}
    notes = {"slots": move.slots, "said": move.said or request.said, "lines": move.lines}
    return request.but(values=values, unserved=None, **notes)


async def _serve(request: OpenRequest, reading: Reading, scene: Scene, kinds: Registry) -> Applied:
    kind = kinds.get(request.intent)
    if kind is None or not kinds.can_serve(kind.name):
        served = scene.give_up(request, "not_offered", "not_offered")
    elif kind.needs_email and not scene.customer.email:
        served = scene.give_up(request, "no_email", "no_email")
    elif kind.action and reading.understanding.language == "other":  # it has no confirmation
        served = scene.give_up(request, "language", "language")
    else:
        served = await kind.serve(request, scene)
    if request.subject and not (
        served.draft.proposal and served.draft.proposal.subject == request.subject
    ):
        served = Served(served.draft.but(retracts=(request.subject,)), served.request)
    return _ended(request, served, scene.focus, kinds)


def _ended(request: OpenRequest, served: Served, focus: Focus, kinds: Registry) -> Applied:
    draft, stays = served.draft, served.request
    if "not_helped" in (draft.needs_person, stays and stays.unserved):
        draft = draft.but(did_not_help=focus.article)
    kept = [each for each in focus.requests if not _gives_way(each, stays or request, kinds)]
    is_answered = bool(draft.passage) or draft.unanswered
    subject = f"{request.values.get('subject', '')} {request.opening}".strip()[-400:]
    return draft, Focus(
        order_id=draft.order_id or (None if draft.choices else focus.order_id),
        requests=(*kept, *([stays] if stays else []))[-MOST_OPEN:],
        last=stays or request,
        question=subject if is_answered else "",
        passage=draft.passage,
        article=draft.articles[-1] if draft.articles else "",
    )


def _gives_way(earlier: OpenRequest, new: OpenRequest, kinds: Registry) -> bool:
    """Whether the new request completes or replaces the earlier one."""
    if earlier.intent not in kinds or earlier.missing == "question":
        return True
    if earlier.intent == new.intent:
        is_proposed = earlier.subject and not earlier.missing
        return earlier.subject == new.subject if is_proposed else earlier.missing is not None
    old, kind = kinds[earlier.intent], kinds.get(new.intent)
    if not (earlier.missing and kind and (kind.needs_shop or kind.name == "complaint")):
        return False
    is_same_order = earlier.values.get("order") in (None, new.values.get("order"))
    if old.name == "complaint":
        return bool(kind.action) and (is_same_order or "order" not in new.values)
    return old.needs_shop and (not old.action or (bool(kind.action) and is_same_order))


def _withdraw(intent: str | None, scene: Scene, kinds: Registry) -> Applied:
    say, focus = scene.say, scene.focus
    request = focus.request_of(intent) if intent else next(reversed(focus.requests), None)
    focus = focus.but(requests=tuple(each for each in focus.requests if each is not request))
    if request and not request.subject:
        return Draft(text=say("reply.dropped")), focus
    kind = kinds.get(request.intent if request else intent or "")
    waiting = [each for each in scene.turn.waiting if kind is None or each.action == kind.action]
    if meant := [each for each in waiting if not request or each.subject == request.subject]:
        return Draft(withdraws=((meant[-1].action, meant[-1].subject),)), focus
    return Draft(
        text=say("reply.dropped" if request or not intent else "outcome.nothing_to_stop")
    ), focus


def _chat(about: str, scene: Scene, kinds: Registry) -> Draft:
    say = scene.say
    if scene.turn.confirming:
        return Draft(text=say("reply.still_unconfirmed"), repeats_confirmation=True)
    if scene.turn.with_staff:
        return Draft(silent=True)
    text = say(f"reply.{about}", topics=kinds.in_words(say))
    return Draft(text=text, closes=about not in ("greeting", "chat", "stray_yes"))


async def _with_reminder(draft: Draft, scene: Scene, kinds: Registry) -> Applied:
    """After a change of subject, an unanswered question is asked again, once."""
    focus = scene.focus
    asked = (each for each in reversed(focus.requests) if each.missing and not each.reminded)
    request = next(asked, None)
    is_free = not (draft.waits or draft.offers_person or draft.needs_person or draft.silent)
    if request is None or not is_free or not kinds.can_serve(request.intent):
        return draft, focus
    again = await kinds[request.intent].serve(
        request.but(missing=None), replace(scene, focus=Focus())
    )
    if not again.draft.asks:
        return draft, focus
    text = scene.say("reply.back_to", question=again.draft.text)
    requests = (
        *(each for each in focus.requests if each is not request),
        request.but(reminded=True),
    )
    return draft.followed_by(again.draft.but(text=text, note="")), focus.but(requests=requests)


def _for_later(move: Start | Give, reading: Reading, focus: Focus) -> Part:
    """The local reader reads it again when its turn comes. An LLM's fields are kept."""
    values = _request(move, focus).values if reading.by_model else None
    read = Understanding(intent=move.intent, confidence=1.0, slots=move.slots, values=values)
    return Part(text=move.text, understanding=read)
