"""GitHub Issues.

It has no idempotency key, and its search lags. So an issue ends with a hidden mark, and is looked
for in the list of recent issues, which does not lag.
"""

import re
import time
from collections.abc import AsyncIterator, Collection
from datetime import UTC, datetime, timedelta
from typing import Any

import httpx

from baton.errors import Refused, Unavailable
from tools.calls.http import retry_after
from tools.trackers.http import send, unreadable_answer
from tools.trackers.markdown import as_markdown, unpinging
from tools.trackers.tracker import Issue, IssueState, NewIssue, Tracker

PAGE, MOST_PAGES = 100, 30
CLOCK_SKEW = timedelta(minutes=5)
# A deleted issue is in no list of changes, so each is also read by itself now and then.
READ_AGAIN_SECONDS, READ_AT_ONCE = 6 * 3600, 30
ENDINGS: dict[str | None, IssueState] = {"completed": "done", "not_planned": "not_planned"}
MISSING = (301, 404, 410)  # moved to another repository, hidden, deleted


class GitHub(Tracker):
    title = "GitHub"

    def __init__(self, http: httpx.AsyncClient, repository: str) -> None:
        self._http, self._repository = http, repository
        self.scope = f"github:{repository.lower()}"
        self._known: dict[str, Issue | None] = {}
        self._read_at: dict[str, float] = {}
        self._listed_at = datetime.now(UTC)

    async def create(self, issue: NewIssue, key: str) -> Issue:
        body = {"title": unpinging(issue.title), "body": f"{as_markdown(issue)}\n\n{_mark(key)}"}
        response = await self._call("POST", "/issues", writes=True, json=body)
        with unreadable_answer(self.title, writes=True):
            return self._issue(response.json())

    async def find(self, key: str, since: datetime) -> Issue | None:
        with unreadable_answer(self.title):
            async for each in self._changed(since):
                if _mark(key) in (each.get("body") or ""):
                    return self._issue(each)
        return None

    async def named(self, typed: str) -> Issue | None:
        own = re.escape(self._repository)
        pattern = rf"(?:#|{own}#|https?://[^/]+/{own}/issues/)?([0-9]{{1,9}})/?(?:[?#].*)?"
        found = re.fullmatch(pattern, typed, re.IGNORECASE)
        return await self._read(found[1]) if found else None

    async def current(self, ids: Collection[str]) -> dict[str, Issue | None]:
        began = datetime.now(UTC)
        self._known = {id: issue for id, issue in self._known.items() if id in ids}
        self._read_at = {id: self._read_at.get(id, 0) for id in ids}
        if self._known:  # or else each is read by itself below
            with unreadable_answer(self.title):
                async for each in self._changed(self._listed_at):
                    if (id := str(each["number"])) in ids:
                        self._known[id] = self._issue(each)
        self._listed_at = began
        for id in sorted(ids, key=self._read_at.__getitem__)[:READ_AT_ONCE]:
            if self._read_at[id] < time.time() - READ_AGAIN_SECONDS:
                self._known[id], self._read_at[id] = await self._read(id), time.time()
        return dict(self._known)

    async def is_public(self) -> bool:
        with unreadable_answer(self.title):
            return (await self._call("GET", "")).json()["private"] is not True

    async def check(self) -> str:
        with unreadable_answer(self.title):
            about = (await self._call("GET", "")).json()
            if about.get("archived") or about.get("has_issues") is False:
                raise Refused(f"{self._repository} is archived, or has its issues turned off")
            await self._call("GET", "/issues", params={"per_page": 1})
            return (
                f"the {'private' if about['private'] else 'public'} repository {self._repository}"
            )

    async def _read(self, number: str) -> Issue | None:
        response = await self._call("GET", f"/issues/{number}", allowed=MISSING)
        with unreadable_answer(self.title):
            if response.status_code in MISSING or "pull_request" in response.json():
                return None
            return self._issue(response.json())

    async def _changed(self, since: datetime) -> AsyncIterator[dict[str, Any]]:
        """Newest first, by creation: in that order a change meanwhile makes no page skip one."""
        after = f"{(since - CLOCK_SKEW).astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
        for page in range(1, MOST_PAGES + 1):
            asked = {"state": "all", "since": after, "per_page": PAGE, "page": page}
            listed = (await self._call("GET", "/issues", params=asked)).json()
            for each in listed:
                if "pull_request" not in each:
                    yield each
            if len(listed) < PAGE:
                return
        self._known, self._read_at = {}, {}  # each is read by itself instead
        raise Unavailable("GitHub lists too many changed issues")

    async def _call(
        self, method: str, path: str, *, allowed: Collection[int] = (), **more: Any
    ) -> httpx.Response:
        url = f"/repos/{self._repository}{path}"
        response = await send(self._http, self.title, method, url, **more)
        status, headers = response.status_code, response.headers
        if response.is_success or status in allowed:
            return response
        is_spent = headers.get("x-ratelimit-remaining") == "0"
        if status == 403 and (is_spent or "rate limit" in response.text.lower()):
            reset = headers.get("x-ratelimit-reset", "") if is_spent else ""
            wait = max(int(reset) - time.time(), 1) if reset.isdecimal() else 60
            raise Unavailable(
                "GitHub asks for a pause", retry_after=retry_after(status, headers) or wait
            )
        fix = {
            301: "The repository has moved. Correct GITHUB_REPOSITORY",
            401: "Check GITHUB_TOKEN",
            403: "GITHUB_TOKEN needs the permission to write issues",
            404: "Check GITHUB_REPOSITORY, and that GITHUB_TOKEN reaches it",
            410: "The repository has its issues turned off",
        }.get(status, "It did not accept the request")
        raise Refused(f"GitHub answered {status}. {fix}")

    def _issue(self, given: dict[str, Any]) -> Issue:
        ending = ENDINGS.get(given.get("state_reason"), "closed")
        return Issue(
            tracker=self.scope,
            id=str(given["number"]),
            key=f"#{given['number']}",
            title=given["title"],
            url=given["html_url"],
            state="open" if given["state"] == "open" else ending,
        )


def _mark(key: str) -> str:
    return f"<!-- baton:{key} -->"
