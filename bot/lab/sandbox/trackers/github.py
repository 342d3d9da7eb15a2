"""GitHub's REST API, for one repository."""

import time
from datetime import datetime

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse

from bot.lab.sandbox.model import Json
from bot.lab.sandbox.trackers.base import StoredIssue, TrackerSandbox

REASONS = {"done": "completed", "not_planned": "not_planned", "duplicate": "duplicate"}


class GitHubSandbox(TrackerSandbox):
    def __init__(self, repository: str = "acme/app") -> None:
        super().__init__()
        self.repository, self.is_private = repository, True
        self.router, root = APIRouter(prefix="/github"), f"/repos/{repository}"
        self.router.add_api_route(root, self._repository)
        self.router.add_api_route(f"{root}/issues", self._list)
        self.router.add_api_route(f"{root}/issues", self._create, methods=["POST"])
        self.router.add_api_route(f"{root}/issues/{{number}}", self._get)
        self.router.add_api_route(f"/{repository}/issues/{{number}}", self._page)

    @property
    def environment(self) -> dict[str, str]:
        return {
            "BATON_TRACKER": "github",
            "GITHUB_TOKEN": self.token,
            "GITHUB_REPOSITORY": self.repository,
            "GITHUB_API_URL": f"{self.base_url}/github",
        }

    def key_of(self, issue: StoredIssue) -> str:
        return f"#{issue.number}"

    def _is_authorised(self, header: str) -> bool:
        return header == f"Bearer {self.token}"

    def rate_limited(self, seconds: int) -> Response:
        spent = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + seconds)}
        return JSONResponse({"message": "API rate limit exceeded"}, 403, spent)

    async def _repository(self, request: Request) -> Response:
        about = {"private": self.is_private, "has_issues": True, "archived": False}
        return await self._answer(request, lambda _: JSONResponse(about))

    async def _list(
        self, request: Request, since: datetime | None = None, per_page: int = 30, page: int = 1
    ) -> Response:
        def listed(_: Json) -> Response:
            after = since.timestamp() if since else 0
            kept = [i for i in self.issues[::-1] if i.updated >= after and i.state != "deleted"]
            return JSONResponse([*map(self._shown, kept[(page - 1) * per_page : page * per_page])])

        return await self._answer(request, listed)

    async def _create(self, request: Request) -> Response:
        def create(body: Json) -> Response:
            if not 0 < len(body["title"]) <= 256 or len(body["body"]) > 65_536:
                return JSONResponse({"message": "Validation Failed"}, 422)
            return JSONResponse(self._shown(self.add(body["title"], body["body"])), 201)

        return await self._answer(request, create, files=True)

    async def _get(self, request: Request, number: int) -> Response:
        def one(_: Json) -> Response:
            if not 0 < number <= len(self.issues):
                return JSONResponse({"message": "Not Found"}, 404)
            issue = self.issues[number - 1]
            return JSONResponse(self._shown(issue), 410 if issue.state == "deleted" else 200)

        return await self._answer(request, one)

    async def _page(self, number: int) -> Response:
        """What a link to an issue opens."""
        shown = (f"#{i.number} {i.title}\n\n{i.body}" for i in self.issues if i.number == number)
        return PlainTextResponse(
            next(shown, "No such issue"), headers={"X-Content-Type-Options": "nosniff"}
        )

    def _shown(self, issue: StoredIssue) -> Json:
        return {
            "number": issue.number,
            "title": issue.title,
            "body": issue.body,
            "html_url": f"{self.base_url}/github/{self.repository}/issues/{issue.number}",
            "state": "closed" if issue.state in REASONS else "open",
            "state_reason": REASONS.get(issue.state),
        }
