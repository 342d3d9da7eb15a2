"""The variables that name a tracker, and its client."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Literal

import httpx
from pydantic import BaseModel, SecretStr, field_validator

from tools.trackers.github import GitHub
from tools.trackers.jira import Jira
from tools.trackers.linear import Linear
from tools.trackers.tracker import Tracker

TIMEOUT_SECONDS = 15
NEEDED = {
    "github": ("github_token", "github_repository"),
    "jira": ("jira_url", "jira_email", "jira_api_token", "jira_project"),
    "linear": ("linear_api_key", "linear_team"),
}


class TrackerSettings(BaseModel):
    baton_tracker: Literal["github", "jira", "linear"] | None = None
    github_token: SecretStr = SecretStr("")
    github_repository: str = ""
    github_api_url: str = "https://api.github.com"
    jira_url: str = ""
    jira_api_url: str = ""
    jira_email: str = ""
    jira_api_token: SecretStr = SecretStr("")
    jira_project: str = ""
    jira_issue_type: str = "Task"
    linear_api_key: SecretStr = SecretStr("")
    linear_team: str = ""
    linear_api_url: str = "https://api.linear.app/graphql"

    @field_validator("baton_tracker", mode="before")
    @classmethod
    def _in_any_case(cls, name: object) -> object:
        return name.strip().lower() if isinstance(name, str) else name

    def tracker_problems(self) -> list[str]:
        """Other programs use these names too, so they are checked only for the tracker in use."""
        if (name := self.baton_tracker) is None:
            return []
        if unset := [field.upper() for field in NEEDED[name] if not getattr(self, field)]:
            return [
                f"BATON_TRACKER is {name}, so set {', '.join(unset)}. See docs/guides/trackers.md."
            ]
        address = r"https?://[^/\s]+\S*", "a full address, starting with https://"
        shapes = {
            "github_repository": (r"[\w.-]+/[\w.-]+", "its owner and name, such as acme/app"),
            "jira_project": (r"\w+", "the project's key, such as SUP"),
            **dict.fromkeys(("github_api_url", "jira_url", "jira_api_url"), address),
            "linear_api_url": address,
        }
        return [
            f"{field.upper()}: Give {what}."
            for field, (shape, what) in shapes.items()
            if field.startswith(name) and (value := getattr(self, field))
            if not re.fullmatch(shape, value)
        ]


@asynccontextmanager
async def open_tracker(settings: TrackerSettings) -> AsyncIterator[Tracker | None]:
    if settings.baton_tracker is None:
        yield None
        return
    async with httpx.AsyncClient(timeout=TIMEOUT_SECONDS) as http:
        yield _tracker(settings, http)


def _tracker(settings: TrackerSettings, http: httpx.AsyncClient) -> Tracker:
    if settings.baton_tracker == "github":
        http.base_url = httpx.URL(settings.github_api_url)
        http.headers["Authorization"] = f"Bearer {settings.github_token.get_secret_value()}"
        http.headers["Accept"] = "application/vnd.github+json"
        return GitHub(http, settings.github_repository)
    if settings.baton_tracker == "jira":
        site = settings.jira_url.rstrip("/")
        http.base_url = httpx.URL(settings.jira_api_url or site)
        http.auth = httpx.BasicAuth(settings.jira_email, settings.jira_api_token.get_secret_value())
        return Jira(http, site, settings.jira_project.upper(), settings.jira_issue_type)
    http.headers["Authorization"] = settings.linear_api_key.get_secret_value()
    return Linear(http, settings.linear_api_url, settings.linear_team.upper())
