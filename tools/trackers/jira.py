"""Jira Cloud.

It has no idempotency key. So an issue gets a label of its own, for a search that can lag by
minutes.
"""

import re
from collections.abc import Collection, Iterator
from datetime import datetime, timedelta
from typing import Any

import httpx

from baton.errors import Refused
from baton.wording import clip
from tools.trackers.http import send, unreadable_answer
from tools.trackers.tracker import Issue, IssueState, NewIssue, Tracker

BATCH = 100
FIELDS = ["summary", "status", "resolution"]
GIVEN = ("project", "issuetype", "summary", "description", "labels", "reporter")
FIXED = ("done", "fixed", "resolved", "completed", "released", "shipped")
# A team-managed project sets the resolution Done for each final status, Cancelled included.
_DECLINED = re.compile(r"won.?t|will not|declin|reject|cancel|not planned|obsolete", re.IGNORECASE)

Json = dict[str, Any]


class Jira(Tracker):
    title = "Jira"
    search_lag = timedelta(minutes=10)

    def __init__(self, http: httpx.AsyncClient, site: str, project: str, issue_type: str) -> None:
        self._http, self._site, self._project, self._type = http, site, project, issue_type
        self.scope = f"jira:{site.lower()}"

    async def create(self, issue: NewIssue, key: str) -> Issue:
        fields = {
            "project": {"key": self._project},
            "issuetype": {"name": self._type},
            "summary": issue.title,
            "description": {"type": "doc", "version": 1, "content": [*_document(issue)]},
            "labels": [_label(key)],
        }
        with unreadable_answer(self.title, writes=True):
            made = await self._call("POST", "/issue", writes=True, json={"fields": fields})
            return self._issue(made | {"fields": {"summary": issue.title}})

    async def find(self, key: str, since: datetime) -> Issue | None:
        asked = {"jql": f'labels = "{_label(key)}"', "fields": FIELDS, "maxResults": 1}
        with unreadable_answer(self.title):
            found = (await self._call("POST", "/search/jql", json=asked))["issues"]
            return self._issue(found[0]) if found else None

    async def named(self, typed: str) -> Issue | None:
        pattern = (
            rf"(?:{re.escape(self._site)}/\S*[/=])?([a-z]\w{{0,30}}-[0-9]{{1,9}})(?:[/?&#].*)?"
        )
        if (found := re.fullmatch(pattern, typed, re.IGNORECASE)) is None:
            return None
        with unreadable_answer(self.title):
            return next(map(self._issue, (await self._fetch([found[1].upper()]))["issues"]), None)

    async def current(self, ids: Collection[str]) -> dict[str, Issue | None]:
        wanted, found = list(ids), dict[str, Issue | None].fromkeys(ids)
        with unreadable_answer(self.title):
            for start in range(0, len(wanted), BATCH):
                answer = await self._fetch(wanted[start : start + BATCH])
                found |= {each["id"]: self._issue(each) for each in answer["issues"]}
                for error in answer.get("issueErrors") or ():
                    found.pop(error["id"], None)
            if None in found.values():  # with a lapsed token, Jira answers as to a stranger
                await self._call("GET", "/myself")
        return found

    async def check(self) -> str:
        with unreadable_answer(self.title):
            await self._call("GET", "/myself")
            path = f"/issue/createmeta/{self._project}/issuetypes"
            listed = (await self._call("GET", path, params={"maxResults": 200}))["issueTypes"]
            if self._type not in (types := {each["name"]: each["id"] for each in listed}):
                raise Refused(f"Set JIRA_ISSUE_TYPE to one of {', '.join(types)}")
            about = await self._call(
                "GET", f"{path}/{types[self._type]}", params={"maxResults": 200}
            )
            fields = {each["fieldId"]: each for each in about["fields"]}
            needed = (f for f in fields.values() if f["required"] and not f.get("hasDefaultValue"))
            if lacking := [each["name"] for each in needed if each["fieldId"] not in GIVEN]:
                raise Refused(
                    f"The issue type {self._type} requires {', '.join(lacking)}. "
                    "Give each a default in Jira"
                )
            if not fields.keys() >= {"labels", "description"}:
                raise Refused(
                    f"Add Labels and Description to the screen for creating each {self._type}"
                )
        return f"the project {self._project}, with the issue type {self._type}"

    async def _fetch(self, ids: list[str]) -> Json:
        asked = {"issueIdsOrKeys": ids, "fields": FIELDS}
        return await self._call("POST", "/issue/bulkfetch", json=asked)

    async def _call(self, method: str, path: str, **more: Any) -> Json:
        response = await send(self._http, self.title, method, f"/rest/api/3{path}", **more)
        if response.is_success:
            return dict(response.json())
        status = response.status_code
        fix = "Check JIRA_EMAIL and JIRA_API_TOKEN" if status == 401 else "Run `baton doctor`"
        # Only the fields' names, since Jira's own words may quote their values.
        fields = re.findall(r'"(\w+)":', response.text.partition('"errors"')[2].partition("}")[0])
        about = f" for {clip(', '.join(fields), 100)}" if fields else ""
        raise Refused(f"Jira answered {status}{about}. {fix}")

    def _issue(self, given: Json) -> Issue:
        return Issue(
            tracker=self.scope,
            id=given["id"],
            key=given["key"],
            title=given["fields"]["summary"],
            url=f"{self._site}/browse/{given['key']}",
            state=_state(given["fields"]),
        )


def _state(fields: Json) -> IssueState:
    status = fields.get("status") or {"statusCategory": {"key": "new"}}
    if (category := status["statusCategory"]["key"]) != "done":
        return "started" if category == "indeterminate" else "open"
    name, resolution = status["name"], (fields.get("resolution") or status)["name"]
    if _DECLINED.search(f"{name} {resolution}"):
        return "not_planned"
    is_fixed = resolution.lower() in FIXED and name.lower() in (*FIXED, "closed")
    return "done" if is_fixed else "closed"


def _document(issue: NewIssue) -> Iterator[Json]:
    """Only text nodes, since a mention is a node of another type. None of them may be empty."""
    for section in issue.sections:
        yield {"type": "heading", "attrs": {"level": 3}, "content": [_text(section.heading)]}
        if section.is_verbatim:
            yield {"type": "codeBlock", "content": [_text(section.text)]}
        else:
            lines = filter(None, section.text.splitlines())
            yield from ({"type": "paragraph", "content": [_text(line)]} for line in lines)
    marks = {"marks": [{"type": "link", "attrs": {"href": issue.link}}]} if issue.link else {}
    yield {"type": "paragraph", "content": [_text(issue.link_label) | marks]}


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _label(key: str) -> str:
    return f"baton-{key}"
