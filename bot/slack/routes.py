"""Slack's events, interactions and commands, over HTTP."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from slack_bolt.adapter.starlette.async_handler import to_starlette_response
from slack_bolt.async_app import AsyncApp
from slack_bolt.request.async_request import AsyncBoltRequest
from slack_sdk.signature import SignatureVerifier

from bot.runtime.requests import LARGEST_EVENT, body_within


def slack_routes(bolt: AsyncApp, signing_secret: str) -> APIRouter:
    router, verifier = APIRouter(include_in_schema=False), SignatureVerifier(signing_secret)

    @router.post("/slack/events")
    async def slack_events(request: Request) -> Response:
        if (body := await body_within(request, LARGEST_EVENT)) is None:
            return JSONResponse({"error": "A request may be 1 MiB at most."}, 413)
        # Bolt parses the body before it checks the signature, and fails on what it cannot parse.
        try:
            signed = verifier.is_valid_request(body, dict(request.headers))
        except (ValueError, TypeError):
            signed = False
        if not signed:
            return JSONResponse({"error": "The signature is wrong or too old."}, 401)
        try:
            parsed = AsyncBoltRequest(body=body.decode(), headers=dict(request.headers))
        except (ValueError, AttributeError, TypeError):
            return JSONResponse({"error": "The body is not a Slack payload."}, 400)
        return to_starlette_response(await bolt.async_dispatch(parsed))

    return router
