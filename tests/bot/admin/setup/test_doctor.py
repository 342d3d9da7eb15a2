"""`baton doctor` finds each fault, names its fix, and changes nothing."""

import asyncio
import logging
import re
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from redis.asyncio import Redis
from typer.testing import CliRunner

from baton import keys
from bot.admin.setup.doctor import examine
from bot.app.logs import set_up_logs
from bot.app.models import SAMPLE_HELP
from bot.app.web import http_app
from bot.cli import app
from bot.config import findings
from bot.lab.sandbox import ApiError, Channel, Delay, ServerError
from bot.lab.sandbox.teams import TeamsSandbox
from bot.lab.sandbox.teams.accounts import HOME_TENANT
from bot.platforms.teams.store import ChatReference
from bot.runtime.store.private_redis import private_redis
from tests.bot.lab.sandbox.serving import serve
from tests.graph.llm.provider import Provider, Use
from tests.support.office import ANA, BILLING, MEMBERS, PRIYA, SAM, STAFF, SUPPORT, Office
from tests.support.redis_server import RedisServer

READS = {"auth.test", "apps.connections.open", "users.info"}
READS |= {"conversations.info", "conversations.members"}
ROUTE = f'[[routes]]\nchannel = "{BILLING}"\ncategory = "billing"\n'
PLUGIN = '''
from baton.plugins import Action

class Resend(Action):
    """Resend an invoice"""
    examples = ["resend my invoice", "send the bill again", "I lost my invoice"]
    described_as = when_done = "an invoice"
    async def execute(self, customer, key): ...
'''


@pytest.fixture(scope="module")
def durable():
    with RedisServer("--appendonly", "yes", modules=False) as server:
        yield server.url


@pytest.fixture
async def redis(durable):
    async with Redis.from_url(durable) as client:
        await client.flushall()
        yield client


@pytest.fixture
async def office(durable, redis, monkeypatch):
    async with Office().open() as office:
        own = {"REDIS_URL": durable, "SLACK_APP_TOKEN": office.slack.app_token}
        for name, value in (office.environment | own).items():
            monkeypatch.setenv(name, value)
        yield office


@pytest.fixture
def doctor(office, monkeypatch, capsys, tmp_path):
    # With an empty cache the model is not loaded, which saves time.
    monkeypatch.setattr(
        "bot.admin.setup.checks.models.user_cache_path", lambda _: tmp_path / "cache"
    )

    async def run(order=None, **environment):
        with monkeypatch.context() as patch:
            for name, value in environment.items():
                patch.setenv(name, value)
            passed = await examine(order)
        printed = capsys.readouterr().out
        assert passed == ("FAILED" not in printed)
        return printed

    return run


def check(printed, level, *expected):
    """Exactly these, in this order. A warning may have others beside it."""
    lines = re.findall(rf"^  {level} +(.*)", printed, re.MULTILINE)
    found = [line for line in lines if level == "FAILED" or re.search("|".join(expected), line)]
    assert len(found) == len(expected), printed
    for line, pattern in zip(found, expected, strict=True):
        assert re.search(pattern, line), printed


async def test_a_sound_set_up_passes_and_nothing_is_written(office, redis, embedder):
    async def command(**environment):
        arguments = ["doctor", "--order", "1001"]
        return await asyncio.to_thread(CliRunner().invoke, app, arguments, env=environment)

    Path("baton.toml").write_text(ROUTE)
    try:
        sound = await command(BATON_KNOWLEDGE=str(SAMPLE_HELP))
        unsound = await command(BATON_MODEL_DIR="nowhere", BATON_KNOWLEDGE="nothing")
    finally:
        set_up_logs(logging.WARNING)

    assert (sound.exit_code, unsound.exit_code) == (0, 1), sound.output
    assert "0 failures, 0 warnings" in sound.output
    check(sound.output, "ok", "#billing is private", "can do: .*refund", "agrees", "model works")
    check(unsound.output, "FAILED", "baton fetch-model", "Set BATON_KNOWLEDGE")
    assert {call.method for call in office.slack.calls} == READS
    assert (await redis.keys(), office.shop.writes) == ([], [])
    assert [path.name for path in Path().iterdir()] == ["baton.toml"]


async def test_every_fault_is_found_in_one_run_and_no_secret_is_printed(office, doctor):
    Path("baton.toml").write_text(
        ROUTE + '[desk]\nshadw = true\n[[policy.refund]]\nname = "a"\ndecision = "deny"\nover = 5'
    )
    office.slack.scopes.remove("users:read.email")
    office.slack.channels[SUPPORT].members.remove(office.slack.bot_user_id)
    office.slack.channels[BILLING].members.remove(office.slack.bot_user_id)
    office.slack.channels[STAFF].private, office.slack.channels[STAFF].ext_shared = False, True

    printed = await doctor(
        BATON_KNOWLEGE="help",
        PORT="many",
        SLACK_APP_TOKEN="xapp-hush-1",
        REDIS_URL="unix://:hush-2@/nowhere/hush-2.sock",
        BATON_ORDERS_TOKEN="hush-3",
    )

    check(
        printed,
        "FAILED",
        "Did you mean BATON_KNOWLEDGE",
        "PORT: .*integer",
        "Did you mean shadow",
        "needs its currency",
        "SLACK_APP_TOKEN .*connections:write",
        "lacks users:read.email .*reinstall",
        "#support .*/invite @Baton",
        "#staff is shared with another organisation",
        "#staff is public.*Make it private",
        f"routes: .*{BILLING} .*/invite @Baton",
        "Cannot use the Redis .*Check the address",
        "BATON_ORDERS_TOKEN",
    )
    assert "hush" not in printed


async def test_a_guest_a_spare_scope_and_a_gap_in_the_policy_only_warn(office, doctor):
    office.slack.members[PRIYA] = replace(office.slack.members[PRIYA], is_guest=True)
    office.slack.scopes.add("admin")
    Path("baton.toml").write_text(
        '[[policy.refund]]\nname = "a"\ndecision = "deny"\nshipped = true'
    )
    Path(".env").touch()
    Path(".env").chmod(0o644)

    printed = await doctor()

    check(printed, "FAILED")
    warnings = ("chmod 600", "not need admin", "guests.*: Priya Nair", "not here yet", "has a gap")
    check(printed, "warning", *warnings)
    assert not Path("cache").exists()


async def test_a_channel_of_guests_has_staff_only_once_one_is_named(office, doctor):
    for user in office.slack.channels[STAFF].members - {office.slack.bot_user_id}:
        office.slack.members[user] = replace(office.slack.members[user], is_guest=True)
    check(await doctor(), "FAILED", "#staff has no staff in it")

    Path("baton.toml").write_text('[approvals]\nguests = ["sam@example.com"]')
    printed = await doctor()
    check(printed, "FAILED")
    assert "are not staff: Priya Nair." in " ".join(printed.split())


async def test_a_dead_token_and_a_silent_server_do_not_hold_up_the_rest(
    office, doctor, monkeypatch
):
    printed = await doctor(SLACK_BOT_TOKEN="xoxb-revoked")
    check(printed, "FAILED", "Copy the Bot User OAuth Token")
    check(printed, "ok", "SLACK_APP_TOKEN can", "It evicts no keys")

    office.slack.channels[STAFF].members -= {SAM, PRIYA}
    office.slack.fail_next("conversations.info", ServerError())
    check(await doctor(), "FAILED", "CSUPPORT was not read", "no people in it")

    monkeypatch.setattr(findings, "SECONDS", 0.3)
    office.slack.fail_next("auth.test", Delay(before=60))
    printed = await doctor(BATON_ORDERS="")
    assert re.search(r"Slack\n  FAILED +No answer in 0.3 s. Check the network", printed)
    assert "Policy" in printed


async def test_a_redis_that_may_forget_fails_just_where_the_start_would(doctor):
    options = ("--save", "", "--maxmemory", "50mb", "--maxmemory-policy", "allkeys-lru")
    with RedisServer(*options, modules=False) as server:
        risks = ("Set appendonly yes", "Set maxmemory-policy noeviction")
        check(await doctor(REDIS_URL=server.url), "FAILED", *risks)
        accepted = await doctor(REDIS_URL=server.url, BATON_ALLOW_VOLATILE_REDIS="true")
        check(accepted, "warning", *risks)


async def test_workers_of_the_previous_release_are_warned_of(doctor, redis):
    await redis.zadd("baton:workers", {"one": 1})
    check(await doctor(), "warning", "Stop them all before you start this version")


async def test_what_a_redis_records_is_held_against_what_it_has(doctor, redis):
    await redis.mset({keys.SAVER: "search", keys.FORMAT: 999})
    check(await doctor(), "FAILED", "A newer Baton", "needs the JSON and Search modules")
    await redis.mset({keys.SAVER: "core", keys.FORMAT: 1})
    check(await doctor(BATON_CHECKPOINTER="search"), "FAILED", "Unset BATON_CHECKPOINTER")


async def test_a_private_redis_is_neither_started_nor_disturbed(doctor):
    demo = {"REDIS_URL": "", "BATON_ORDERS": "demo"}
    check(await doctor(**demo), "ok", "It will start")
    check(await doctor(**demo, PATH=""), "FAILED", "no redis-server")
    assert not Path(".baton").exists()

    async with private_redis(Path(".baton")) as url, Redis.from_url(url) as redis:
        check(await doctor(**demo), "ok", r"answers in \.baton")
        assert await redis.keys() == []


async def test_an_order_that_makes_no_sense_or_is_not_in_its_owners_list_fails(office, doctor):
    check(await doctor("9999"), "FAILED", "no order 9999")

    office.shop.orders["1001"] |= {"refunded": "99999", "total": "12000", "delivered_at": None}
    printed = await doctor("1001")
    check(printed, "FAILED", "refunded amount that is not between 0 and its total")
    check(printed, "warning", "no delivered_at", "in cents")

    order = office.shop.orders["1002"]
    for change, fault in [({"id": "2"}, "1002 0 times"), ({"total": "65"}, "a different total")]:

        async def change_before_the_list(call, _, change=change):
            office.shop.orders["1002"] = order | (change if call == "orders" else {})

        office.shop.intercept = change_before_the_list
        check(await doctor("1002"), "FAILED", fault)


async def test_a_broken_plugin_fails_and_one_with_no_look_up_warns(doctor, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    Path("doctored.py").write_text(PLUGIN)
    Path("baton.toml").write_text('[plugins.actions]\nresend = "doctored:Resend"')
    check(await doctor(), "warning", "resend has no look_up")

    Path("baton.toml").write_text('[plugins.actions]\nresend = "absent:Resend"')
    printed = await doctor()
    check(printed, "FAILED", "Cannot import absent:Resend")
    check(printed, "ok", "The policy loads")


async def test_each_llm_is_given_its_own_job(doctor):
    provider = Provider()
    provider.drafts(Use("search_help", {"query": "hours"}), "On weekdays.\nSOURCES: S1")
    provider.script["read"].append(ServerError(404))
    async with serve(http_app(provider.router)) as url:
        printed = await doctor(
            OPENAI_API_KEY="not-a-key",
            OPENAI_BASE_URL=f"{url}/v1",
            LLM_MODEL="openai:large",
            LLM_INTENT_MODEL="openai:smol",
        )
    check(printed, "ok", "openai:large calls Baton's tools")
    check(
        printed,
        "FAILED",
        "openai:smol failed .404., so it reads no message. Check the model's name",
    )


async def test_teams_is_checked_as_far_as_a_bot_can_see(doctor, redis):
    support, staff = "19:support@thread.tacv2", "19:staff@thread.tacv2"
    channels = [Channel(support, "support", [ANA, SAM]), Channel(staff, "staff", [SAM, PRIYA])]
    teams = TeamsSandbox(MEMBERS, channels)
    async with serve(http_app(teams.router)) as teams.base_url, teams:
        own = teams.environment | {"SLACK_BOT_TOKEN": "", "BATON_ORDERS": ""}
        own |= {"BATON_SUPPORT_CHANNELS": support, "BATON_STAFF_CHANNEL": staff}
        teams.fail_next("keys", ApiError("NotFound"))
        printed = await doctor(**own | {"TEAMS_CLIENT_SECRET": "hush-hush"})
        check(printed, "FAILED", "no signing keys", "has not expired")
        check(await doctor(**own), "skipped", "SUPPORT.*mention Baton", "STAFF.*mention Baton")

        heard = ChatReference(service_url=teams.service_url, tenant=HOME_TENANT)
        await redis.set(keys.teams_chat(HOME_TENANT), heard.model_dump_json())
        check(await doctor(**own), "ok", "2 members and no guest")

        teams.guests.add(PRIYA)
        teams.channels[staff].members.add(ANA)
        Path("baton.toml").write_text('[[routes]]\nchannel = "19:gone@thread.tacv2"')
        printed = await doctor(**own)
    check(printed, "warning", "guests .*: Priya Nair", "everyone who is in 19:support")
    check(printed, "FAILED", "19:gone.* Add the app")
    assert {call.method for call in teams.calls} == {"keys", "token", "members"}
