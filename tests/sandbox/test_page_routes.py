"""The demo's routes serve its own page on this machine, and nobody else."""

from collections.abc import AsyncIterator

import httpx
import pytest

from bot.sandbox import SlackSandbox
from tests.sandbox.little_bot import ANA, SUPPORT
from tests.sandbox.stage import LittleBackstage, demo_app

HELLO = {"user": ANA, "channel": SUPPORT, "text": "Hello"}


@pytest.fixture
async def http(slack: SlackSandbox) -> AsyncIterator[httpx.AsyncClient]:
    in_process = httpx.ASGITransport(demo_app(slack, LittleBackstage()))
    async with httpx.AsyncClient(transport=in_process, base_url="http://localhost:3000") as client:
        yield client


@pytest.mark.parametrize("origin", ["https://example.com", "http://localhost:4000", "null"])
async def test_a_post_from_another_origin_is_refused(
    slack: SlackSandbox, http: httpx.AsyncClient, origin: str
) -> None:
    response = await http.post("/demo/say", json=HELLO, headers={"origin": origin})

    assert (response.status_code, slack.all_messages()) == (403, [])


@pytest.mark.parametrize(
    ("host", "status"),
    [("[::1]:3000", 200), ("example.com", 403), ("localhost.example.com", 403)],
)
async def test_only_loopback_names_are_served(
    http: httpx.AsyncClient, host: str, status: int
) -> None:
    for path in ("/", "/demo/workspace", "/demo/backstage"):
        assert (await http.get(path, headers={"host": host})).status_code == status


async def test_the_page_may_load_only_its_own_files(http: httpx.AsyncClient) -> None:
    assert "default-src 'none'" in (await http.get("/")).headers["content-security-policy"]
    assert (await http.get("/demo/static/page.py")).status_code == 404


@pytest.mark.parametrize(
    ("mistake", "status"),
    [({"user": "U0NOBODY"}, 404), ({"thread_ts": "1.000000"}, 409), ({"text": " "}, 422)],
)
async def test_a_message_that_makes_no_sense_is_not_posted(
    slack: SlackSandbox, http: httpx.AsyncClient, mistake: dict[str, str], status: int
) -> None:
    response = await http.post("/demo/say", json=HELLO | mistake)

    assert (response.status_code, slack.all_messages()) == (status, [])
