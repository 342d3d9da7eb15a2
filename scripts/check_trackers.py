"""Try Baton's calls to trackers against what third parties have published.

Needs Node 24 on PATH. Run `python -m scripts.check_trackers`; it stops at the first failure.
It checks GitHub's requests against GitHub's OpenAPI description and Jira's documents against
Atlassian's schema, and runs the GitHub and Linear clients against `emulate`.
"""

import asyncio
import json
import re
import subprocess
import tarfile
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import httpx
from jsonschema import Draft4Validator

from bot.app.web import http_app, listen, serving
from bot.lab.sandbox.trackers import GitHubSandbox, JiraSandbox
from scripts.emulator import emulator
from tools.trackers.github import GitHub
from tools.trackers.linear import Linear
from tools.trackers.settings import TrackerSettings, open_tracker
from tools.trackers.tracker import NewIssue, Section, Tracker

NEW = NewIssue(
    title="Exports fail",
    sections=[
        Section(heading="Summary", text="One line\n\nAnother, for @octocat"),
        Section(heading="Report", text="```\nKeyError\n```", is_verbatim=True),
    ],
    link_label="Support ticket T-1001",
    link="https://chat.example/archives/C1/p2",
)
SEED = {
    "tokens": {"token": {"login": "octocat", "scopes": ["repo"]}},
    "github": {
        "users": [{"login": "octocat"}],
        "repos": [{"owner": "octocat", "name": "app", "private": True}],
    },
}


def published(package: str, file: str) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            ["npm", "pack", "--silent", package], cwd=folder, check=True, capture_output=True
        )
        with tarfile.open(next(Path(folder).iterdir())) as archive:
            found = archive.extractfile(next(m for m in archive if m.name.endswith(file)))
            assert found is not None
            return json.load(found)


async def use(tracker: Tracker) -> None:
    began = datetime.now(UTC)
    await tracker.check()
    made = await tracker.create(NEW, "key")
    assert await tracker.find("key", began) == made
    assert await tracker.named(made.key) == made
    assert await tracker.current([made.id]) == {made.id: made}


async def against_the_schemas() -> None:
    github, jira, sent = GitHubSandbox(), JiraSandbox(), list[httpx.Request]()

    async def note(request: httpx.Request) -> None:
        sent.append(request)

    with listen("127.0.0.1", 0) as listener:
        github.base_url = jira.base_url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        async with serving(http_app(github.router, jira.router), listener):
            given = {name.lower(): value for name, value in jira.environment.items()}
            async with open_tracker(TrackerSettings.model_validate(given)) as tracker:
                assert tracker is not None
                await use(tracker)
            async with httpx.AsyncClient(
                base_url=f"{github.base_url}/github",
                headers={"Authorization": f"Bearer {github.token}"},
                event_hooks={"request": [note]},
            ) as http:
                await use(GitHub(http, github.repository))
    adf = published("@atlaskit/adf-schema@57.7.22", "json-schema/v1/full.json")
    Draft4Validator(adf).validate(json.loads(jira.issues[0].body))
    print("Jira: the description is valid ADF")
    api = published("@octokit/openapi@24.0.0", "generated/api.github.com.json")
    for request in sent:
        validate(request, api)
    print(f"GitHub: {len(sent)} requests fit the OpenAPI description")


def validate(request: httpx.Request, api: Any) -> None:
    path = request.url.path.replace("/github/repos/acme/app", "/repos/{owner}/{repo}")
    operation = api["paths"][re.sub(r"\d+$", "{issue_number}", path)][request.method.lower()]
    declared = (
        api["components"]["parameters"][each["$ref"].rpartition("/")[2]] if "$ref" in each else each
        for each in operation["parameters"]
    )
    schemas = {each["name"]: each["schema"] for each in declared}
    for name, value in request.url.params.items():
        Draft4Validator(schemas[name]).validate(int(value) if value.isdecimal() else value)
    if request.method == "POST":
        schema = operation["requestBody"]["content"]["application/json"]["schema"]
        Draft4Validator(schema | {"additionalProperties": False}).validate(
            json.loads(request.content)
        )


async def github_at(url: str) -> None:
    async with httpx.AsyncClient(base_url=url, headers={"Authorization": "Bearer token"}) as http:
        tracker = GitHub(http, "octocat/app")
        await use(tracker)
        assert not await tracker.is_public()
        for reason, state in (("completed", "done"), ("not_planned", "not_planned")):
            id = (await tracker.create(NEW, reason)).id
            closing = {"state": "closed", "state_reason": reason}
            await http.patch(f"/repos/octocat/app/issues/{id}", json=closing)
            issue = (await tracker.current([id]))[id]
            assert issue is not None
            assert issue.state == state
    print("GitHub, emulated: filing, finding, linking and both endings work")


class WithinTheEmulator(httpx.AsyncHTTPTransport):
    """Leaves out what Linear has and its emulator lacks."""

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        body = json.loads(request.content)
        body["variables"].get("input", {}).pop("id", None)
        for lacking, had in (
            ("includeArchived: true,", ""),
            ("[ID!]", "[String!]"),
            (" trashed", ""),
        ):
            body["query"] = body["query"].replace(lacking, had)
        headers = {"Authorization": "lin_test_admin"}
        return await super().handle_async_request(
            httpx.Request("POST", request.url, json=body, headers=headers)
        )


async def linear_at(url: str) -> None:
    async with httpx.AsyncClient(transport=WithinTheEmulator()) as http:
        tracker = Linear(http, f"{url}/graphql", "ENG")
        await tracker.check()
        made = await tracker.create(NEW, "key")
        assert await tracker.named(made.key) == made
        assert await tracker.current([made.id]) == {made.id: made}
        assert await tracker.find("another", datetime.now(UTC)) is None
    print("Linear, emulated: filing, linking and polling work")


if __name__ == "__main__":
    asyncio.run(against_the_schemas())
    with emulator("github", SEED) as address:
        asyncio.run(github_at(address))
    with emulator("linear", SEED) as address:
        asyncio.run(linear_at(address))
