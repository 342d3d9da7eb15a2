"""What the visitor does on the demo page, done in the workspace as the chosen person."""

from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field

from bot.sandbox.errors import NotAcknowledged, Refusal
from bot.sandbox.limits import POSTED_TEXT_CHARACTERS
from bot.sandbox.model import Json
from bot.sandbox.slack import SlackSandbox


class ByPerson(BaseModel):
    user: str


class Typed(ByPerson):
    channel: str
    text: str = Field(pattern=r"\S", max_length=POSTED_TEXT_CHARACTERS)
    thread_ts: str | None = None


class Clicked(ByPerson):
    channel: str
    ts: str
    action_id: str
    value: str | None = None


class Submitted(ByPerson):
    values: dict[str, str]


def actions_router(sandbox: SlackSandbox) -> APIRouter:
    router = APIRouter()

    @router.post("/say")
    async def say(typed: Typed) -> Json:
        with _explained():
            message = await sandbox.say(typed.user, typed.channel, typed.text, typed.thread_ts)
        return {"thread_ts": message.thread_ts or message.ts}

    @router.post("/command")
    async def command(typed: Typed) -> None:
        name, *rest = typed.text.split(maxsplit=1)
        with _explained():
            await sandbox.command(typed.user, typed.channel, name, "".join(rest))

    @router.post("/click")
    async def click(clicked: Clicked) -> None:
        message = sandbox.get(clicked.channel, clicked.ts)
        if message is None or clicked.action_id not in message.buttons:
            raise HTTPException(409, "That button is no longer there.")
        with _explained():
            status = await sandbox.click(
                clicked.user, message, clicked.action_id, value=clicked.value
            )
            if status != 200:
                raise NotAcknowledged("the click", status)

    @router.post("/submit")
    async def submit(submitted: Submitted) -> Json:
        with _explained():
            ack = await sandbox.submit(submitted.user, submitted.values)
        return {"errors": ack.get("errors", {})}

    @router.post("/close-modal")
    async def close_modal(closed: ByPerson) -> None:
        sandbox.close_modal(closed.user)

    return router


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except NotAcknowledged as error:
        raise HTTPException(502, str(error)) from error
    except Refusal as error:
        raise HTTPException(409, f"Slack would refuse that: {error}") from error
    except LookupError as error:
        raise HTTPException(404, f"Not in this workspace: {error}") from error
