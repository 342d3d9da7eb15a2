"""Linear's GraphQL API, for one team. It knows Baton's operations by their names."""

import re
from uuid import UUID

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from bot.lab.sandbox.model import Json
from bot.lab.sandbox.trackers.base import StoredIssue, TrackerSandbox

TEAM = {"id": "team-1", "key": "ENG", "name": "Engineering"}
TYPES = {"open": "triage", "done": "completed", "not_planned": "canceled", "deleted": "triage"}


class LinearSandbox(TrackerSandbox):
    def __init__(self) -> None:
        super().__init__()
        self.router = APIRouter()
        self.router.add_api_route("/linear/graphql", self._graphql, methods=["POST"])

    @property
    def environment(self) -> dict[str, str]:
        return {
            "BATON_TRACKER": "linear",
            "LINEAR_API_KEY": self.token,
            "LINEAR_TEAM": TEAM["key"],
            "LINEAR_API_URL": f"{self.base_url}/linear/graphql",
        }

    def key_of(self, issue: StoredIssue) -> str:
        return f"{TEAM['key']}-{issue.number}"

    def _is_authorised(self, header: str) -> bool:
        return header == self.token

    def rate_limited(self, seconds: int) -> Response:
        return _error("Rate limit exceeded", "RATELIMITED")

    def refused(self, error: str) -> Response:
        return _error(error, "INVALID_INPUT")

    async def _graphql(self, request: Request) -> Response:
        return await self._answer(request, self._run, files=b"mutation " in await request.body())

    def _run(self, body: Json) -> Response:
        given = body["variables"]
        match re.split(r"\W+", body["query"])[1]:
            case "Create":
                return self._create(given["input"])
            case "One":
                for issue in self.issues:
                    if given["id"] in (issue.id, self.key_of(issue)):
                        return JSONResponse({"data": {"issue": self._shown(issue)}})
                return _error("Entity not found: Issue", "INPUT_ERROR")
            case "Several":
                nodes = [self._shown(issue) for issue in self.issues if issue.id in given["ids"]]
                return JSONResponse({"data": {"issues": {"nodes": nodes[:100]}}})
            case _:
                return JSONResponse({"data": {"teams": {"nodes": [TEAM]}}})

    def _create(self, given: Json) -> Response:
        if UUID(given["id"]).version != 4 or given["teamId"] != TEAM["id"]:
            return _error("Argument Validation Error", "INVALID_INPUT")
        if any(issue.id == given["id"] for issue in self.issues):
            return _error("conflict on insert of Issue", "INPUT_ERROR")
        issue = self.add(given["title"], given["description"], given["id"])
        return JSONResponse({"data": {"issueCreate": {"issue": self._shown(issue)}}})

    def _shown(self, issue: StoredIssue) -> Json:
        return {
            "id": issue.id,
            "identifier": self.key_of(issue),
            "title": issue.title,
            "url": f"https://linear.app/acme/issue/{self.key_of(issue)}/slug",
            "trashed": issue.state == "deleted" or None,
            "state": {"type": TYPES.get(issue.state, issue.state)},
        }


def _error(message: str, code: str) -> Response:
    errors = [{"message": message, "extensions": {"code": code}}]
    return JSONResponse({"errors": errors, "data": None}, 400)
