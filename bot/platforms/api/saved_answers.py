"""Saves, edits and retires answers for a back office, as the clicks that staff make in a chat."""

from dataclasses import dataclass

from fastapi import HTTPException

from baton.text import storable
from bot.platforms.adapter import Services
from bot.platforms.api.idempotency import IdempotentRequest
from bot.platforms.api.people import CALLER, staff_id
from bot.platforms.api.reader import TicketReader
from bot.platforms.api.schemas import (
    AnswerEdit,
    AnswerWords,
    NewSavedAnswer,
    Retirement,
    SavedAnswerList,
    SavedAnswerView,
)
from bot.platforms.api.verdicts import is_handled, took_effect
from bot.platforms.saved_answers import check_saving
from handover.handlers.answer_upkeep import UPKEEP
from handover.model.events import ButtonClicked
from handover.model.messages import TYPED
from handover.model.refusal import NotAllowed
from handover.model.verbs import ButtonVerb
from handover.rules.permissions import check_colleague
from handover.rules.reuse.checks import QUESTION, check_offered, check_unchanged, read_words
from tools.knowledge.saved.answer import SavedAnswer


@dataclass(frozen=True)
class SavedAnswerHandler:
    """Each change gives None or False if it is stored, and still waits for a worker."""

    reader: TicketReader
    services: Services

    async def listed(self) -> SavedAnswerList:
        return SavedAnswerList(answers=list(map(_view, await self.services.saved.all())))

    async def save(
        self, call: IdempotentRequest, ticket_id: str, new: NewSavedAnswer
    ) -> SavedAnswerView | None:
        services, say = self.services, self.services.say
        if (ticket := (await self.reader.find(ticket_id, "staff")).ticket) is None:
            raise HTTPException(409, say("saved.not_offered"))
        click = _click(call, ButtonVerb.SAVE_ANSWER, new.id, new.by, words=new)
        if await self._is_new(call):
            try:
                check_colleague(ticket, await services.people.person(click.by), say)
            except NotAllowed as refusal:
                raise HTTPException(403, str(refusal)) from None
            try:
                check_offered(ticket, click, say)
            except NotAllowed as refusal:
                raise HTTPException(409, str(refusal)) from None
            await self._store(call, ticket.conversation, click)
        if not await took_effect(services, ticket, click.id):
            return None
        now = await services.tickets.get(ticket.id)
        offer = now.to_save.get(new.id) if now else None
        return _view(await self._found(offer.saved_as or "" if offer else ""))

    async def edit(
        self, call: IdempotentRequest, answer_id: str, edit: AnswerEdit
    ) -> SavedAnswerView | None:
        click = _click(call, ButtonVerb.EDIT_ANSWER, answer_id, edit.by, edit.version, edit)
        if not await self._changed(call, click):
            return None
        saved = await self._found(answer_id)
        if (saved.questions, saved.text) != read_words(click, self.services.say):
            raise _overtaken(answer_id)
        return _view(saved)

    async def retire(self, call: IdempotentRequest, answer_id: str, asked: Retirement) -> bool:
        click = _click(call, ButtonVerb.RETIRE_ANSWER, answer_id, asked.by, asked.version)
        is_done = await self._changed(call, click)
        if is_done and await self.services.saved.get(answer_id):
            raise _overtaken(answer_id)
        return is_done

    async def _changed(self, call: IdempotentRequest, click: ButtonClicked) -> bool:
        if await self._is_new(call):
            try:
                check_unchanged(await self._found(click.item), click, self.services.say)
            except NotAllowed:
                raise _overtaken(click.item) from None
            await self._store(call, UPKEEP, click)
        return await is_handled(self.services, UPKEEP, click.id)

    async def _is_new(self, call: IdempotentRequest) -> bool:
        await call.earlier_ticket(self.services.redis)
        return not await self.services.inbox.has_seen(call.event_id)

    async def _store(
        self, call: IdempotentRequest, conversation: str, click: ButtonClicked
    ) -> None:
        try:
            await check_saving(self.services, click)
        except NotAllowed as refusal:
            field = "questions" if refusal.field == QUESTION else "answer"
            raise HTTPException(422, f"{field}: {refusal}") from None
        await call.claim(self.services.redis, conversation)
        if not await self.services.inbox.add_to(
            conversation, click, creates=conversation == UPKEEP
        ):
            raise HTTPException(409, self.services.say("saved.not_offered"))

    async def _found(self, answer_id: str) -> SavedAnswer:
        if (saved := await self.services.saved.get(storable(answer_id))) is None:
            raise HTTPException(
                404, "There is no such saved answer. GET /saved-answers lists them."
            )
        return saved


def _click(
    call: IdempotentRequest,
    verb: ButtonVerb,
    item: str,
    by: str,
    version: int = 0,
    words: AnswerWords | None = None,
) -> ButtonClicked:
    questions = (" ".join(each.split()) for each in words.questions) if words else ()
    return ButtonClicked(
        id=call.event_id,
        by=staff_id(by),
        place=CALLER,
        verb=verb,
        item=storable(item),
        version=version,
        values={QUESTION: "\n".join(questions), TYPED: words.answer} if words else {},
    )


def _view(saved: SavedAnswer) -> SavedAnswerView:
    return SavedAnswerView(answer=saved.text, **saved.model_dump(exclude={"text"}))


def _overtaken(answer_id: str) -> HTTPException:
    return HTTPException(
        409, f"Another change came first. Read {answer_id} again to get its current version."
    )
