"""The API's routes, and their OpenAPI document."""

from importlib.metadata import version
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, Path, Query, Request, Response
from fastapi.openapi.utils import get_openapi
from fastapi.responses import StreamingResponse
from fastapi.security import HTTPBearer

from bot.platforms.adapter import Services
from bot.platforms.api.access import ApiTokens, guarded_by, needs
from bot.platforms.api.decisions import DecisionHandler
from bot.platforms.api.errors import documented
from bot.platforms.api.idempotency import IdempotentRequest
from bot.platforms.api.reader import TicketReader
from bot.platforms.api.saved_answers import SavedAnswerHandler
from bot.platforms.api.schemas import (
    Accepted,
    AnswerEdit,
    Decision,
    History,
    NewFeedback,
    NewMessage,
    NewRating,
    NewSavedAnswer,
    NewTicket,
    Retirement,
    SavedAnswerList,
    SavedAnswerView,
    TicketPage,
    TicketView,
)
from bot.platforms.api.streaming import EventStreams
from bot.platforms.api.writer import TicketWriter
from handover.model.ticket import Status

ABOUT = (
    "For your own servers, never for a browser or an app: whoever holds the customers' token "
    "can read and change the orders of any e-mail address that they name."
)
TicketId = Annotated[str, Path(alias="id", examples=["T-1001"])]
AnswerId = Annotated[str, Path(alias="id", examples=["A-1001"])]
Key = Annotated[str | None, Header(alias="Idempotency-Key", max_length=255)]
After = Annotated[int, Query(ge=0, le=10**12)]
Limit = Annotated[int, Query(ge=1, le=200)]
EventId = Annotated[str, Header(alias="Last-Event-ID", pattern=r"^([0-9]{1,15}(-[0-9]{1,9})?)?$")]
POSTS = documented(400, 413, 429)


def api_routes(services: Services, tokens: ApiTokens) -> APIRouter:
    router = APIRouter(
        route_class=guarded_by(tokens),
        dependencies=[Depends(HTTPBearer(auto_error=False))],  # for the document
        responses=documented(401, 403, 404, 422, 503),
        generate_unique_id_function=lambda route: route.name,
    )
    reader = TicketReader(services)
    _add_writing(router, reader, services)
    _add_reading(router, reader, EventStreams(reader, services.redis, services.process_state))
    _add_saved_answers(router, SavedAnswerHandler(reader, services))
    document = get_openapi(
        title="Baton", version=version("baton-desk"), description=ABOUT, routes=router.routes
    )
    whole = APIRouter()
    whole.include_router(router)

    @whole.get("/openapi.json")
    async def openapi() -> dict[str, Any]:
        return document

    return whole


def _add_writing(router: APIRouter, reader: TicketReader, services: Services) -> None:
    writer, decisions = TicketWriter(reader, services), DecisionHandler(reader, services)
    accepted: dict[str, Any] = {"status_code": 202, "dependencies": [needs("customer")]}

    @router.post("/tickets", responses=POSTS, **accepted)
    async def open_ticket(new: NewTicket, request: Request, key: Key = None) -> Accepted:
        """A customer's first message. The reply appears on the ticket."""
        return Accepted(id=await writer.open(IdempotentRequest.of(request.url.path, key, new), new))

    @router.post("/tickets/{id}/messages", responses=POSTS, **accepted)
    async def write(id: TicketId, new: NewMessage, request: Request, key: Key = None) -> Accepted:
        """Another message from the same customer. A plain yes or no answers a confirmation."""
        await writer.write(IdempotentRequest.of(request.url.path, key, new), id, new.text)
        return Accepted(id=id)

    @router.post("/tickets/{id}/rating", responses=POSTS | documented(409), **accepted)
    async def rate(id: TicketId, new: NewRating, request: Request, key: Key = None) -> Accepted:
        """The customer's rating, while the ticket asks for one."""
        await writer.rate(IdempotentRequest.of(request.url.path, key, new), id, new)
        return Accepted(id=id)

    @router.post("/tickets/{id}/feedback", responses=POSTS | documented(409), **accepted)
    async def mark(id: TicketId, new: NewFeedback, request: Request, key: Key = None) -> Accepted:
        """Whether an answer helped the customer. If it did not, staff get the ticket."""
        await writer.mark(IdempotentRequest.of(request.url.path, key, new), id, new)
        return Accepted(id=id)

    later = {"model": TicketView, "description": "Stored, and still waiting for a worker"}

    @router.post(
        "/tickets/{id}/resume",
        responses=POSTS | documented(409) | {202: later},
        response_model_exclude_unset=True,
    )
    async def resume(
        id: TicketId, decision: Decision, request: Request, response: Response, key: Key = None
    ) -> TicketView:
        """Decide a waiting item. All but `confirm` and `decline` need the staff token."""
        call, role = IdempotentRequest.of(request.url.path, key, decision), request.state.role
        response.status_code = 200 if await decisions.decide(call, id, decision, role) else 202
        return await reader.view(id, role)


def _add_saved_answers(router: APIRouter, saved: SavedAnswerHandler) -> None:
    later = {"description": "Stored, and still waiting for a worker"}
    change: dict[str, Any] = {
        "dependencies": [needs("staff")],
        "responses": POSTS | documented(409) | {202: later},
    }

    @router.get("/saved-answers", dependencies=[needs("staff")])
    async def list_saved_answers() -> SavedAnswerList:
        """The saved answers, newest first."""
        return await saved.listed()

    @router.post("/tickets/{id}/saved-answers", response_model=SavedAnswerView, **change)
    async def save_answer(
        id: TicketId, new: NewSavedAnswer, request: Request, key: Key = None
    ) -> SavedAnswerView | Response:
        """Save one of the ticket's `answers_to_save`. Any customer who asks it then gets it."""
        call = IdempotentRequest.of(request.url.path, key, new)
        return await saved.save(call, id, new) or Response(status_code=202)

    @router.post("/saved-answers/{id}", response_model=SavedAnswerView, **change)
    async def edit_answer(
        id: AnswerId, edit: AnswerEdit, request: Request, key: Key = None
    ) -> SavedAnswerView | Response:
        """Replace a saved answer's questions and text."""
        call = IdempotentRequest.of(request.url.path, key, edit)
        return await saved.edit(call, id, edit) or Response(status_code=202)

    @router.post("/saved-answers/{id}/retire", status_code=204, **change)
    async def retire_answer(
        id: AnswerId, asked: Retirement, request: Request, key: Key = None
    ) -> Response:
        """Delete a saved answer for good."""
        call = IdempotentRequest.of(request.url.path, key, asked)
        return Response(status_code=204 if await saved.retire(call, id, asked) else 202)


def _add_reading(router: APIRouter, reader: TicketReader, streams: EventStreams) -> None:
    @router.get("/tickets", dependencies=[needs("staff")])
    async def list_tickets(
        status: Status | None = None, after: After = 0, limit: Limit = 50
    ) -> TicketPage:
        """Tickets from every platform, oldest first."""
        return await reader.page(status, after, limit)

    @router.get("/tickets/{id}", response_model_exclude_unset=True)
    async def read_ticket(id: TicketId, request: Request) -> TicketView:
        """A ticket's status, what was said, and what it waits for."""
        return await reader.view(id, request.state.role)

    @router.get("/tickets/{id}/history", dependencies=[needs("staff")])
    async def read_history(id: TicketId, after: After = 0, limit: Limit = 200) -> History:
        """A ticket's whole timeline, with staff's private talk and the audit trail."""
        return await reader.history(id, after, limit)

    @router.get(
        "/tickets/{id}/stream",
        response_class=StreamingResponse,
        responses=documented(429) | {200: {"content": {"text/event-stream": {}}}},
    )
    async def stream(
        id: TicketId, request: Request, last: EventId = "", follow: bool = True
    ) -> Response:
        """Events named node, progress, message and status. It ends after five minutes."""
        events = await streams.open(id, request.state.role, last or "0", follow)
        unbuffered = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
        return StreamingResponse(events, media_type="text/event-stream", headers=unbuffered)
