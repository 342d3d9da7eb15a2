"""What Slack never sends again is read from its history, before anything is decided."""

import asyncio
from contextlib import asynccontextmanager
from datetime import timedelta

import httpx
import pytest

from baton import keys
from bot.app.wiring import wire
from bot.config.baton_toml import Config
from bot.config.settings import Settings
from bot.lab.sandbox import ApiError, RateLimited, ServerError
from bot.platforms.slack.downtime import catch_up, gaps, history, places, reader, watch
from bot.runtime import processor
from tests.support.office import ANA, BEN, SAM, STAFF
from tests.support.waiting import eventually
from tests.support.world import APART, QUICK

HISTORY = ("conversations.history", "conversations.replies")
QUESTION = "where is order 1002?"


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    moment = timedelta(milliseconds=20)
    monkeypatch.setattr(processor, "PAUSE_WHILE_HELD", 3 * moment)
    monkeypatch.setattr(history, "PAUSE_SECONDS", 0.01)
    monkeypatch.setattr(watch, "PROBE_IN_TROUBLE_EVERY", moment)
    for name in ("POLL_EVERY", "PAUSE_AFTER_FAILURE", "START_TIMEOUT"):
        monkeypatch.setattr(catch_up, name, moment)


async def caught_up(world):
    async def is_closed():
        return await world.baton.adapters["slack"].watch.gap() is None

    await eventually(is_closed)
    await world.settle()


@asynccontextmanager
async def unheard(world):
    world.slack.drop_events = True
    yield
    world.slack.drop_events = False


@asynccontextmanager
async def downtime(world, config=None, *, wait=True, **more):
    await world.stop()
    async with unheard(world):
        yield
    await world.start(config, **more)
    if wait:
        await caught_up(world)


def fail(world, fault, methods=HISTORY):
    async def intercept(method, params):
        return fault if methods is None or method in methods else None

    world.slack.intercept = intercept


async def until_held(world, chat):
    async def is_held():
        return await world.redis.zscore(keys.GAP_WAITING, await world.conversation(chat))

    await eventually(is_held)


def notices(world):
    return [card.shown for card in world.cards() if "may have missed" in card.shown]


async def said(world, *kinds, ticket="T-1001"):
    return [entry.text for entry in await world.timeline(ticket) if entry.kind in kinds]


@asynccontextmanager
async def another_worker(world):
    """As `baton worker`: it shares only Redis, and does not listen."""
    given = world.environment | {"BATON_CHECKPOINTER": world.saver}
    settings = Settings(_env_file=None, **{name.lower(): value for name, value in given.items()})
    config = Config(**QUICK, desk=APART)
    async with (
        wire(settings, config, world.redis_url, world.clock) as baton,
        baton.worker(world.models),
    ):
        yield baton


async def test_a_refund_withdrawn_in_downtime_is_not_paid_by_a_click_that_comes_first(world):
    chat = world.chat()
    await chat.request("refund $80 on order 1001")
    async with downtime(world, worker=False, wait=False):
        await chat.post("never mind, cancel my refund")
    await world.slack.click(SAM, world.card("approve"), "approve")

    await world.start_worker()
    await caught_up(world)

    assert world.paid == []
    assert [p.stage for p in (await world.ticket()).proposals.values()] == ["withdrawn"]


async def test_a_worker_with_no_listener_reads_the_thread_before_its_timer_pays(world):
    chat = world.chat()
    await chat.request("refund $80 on order 1001")
    world.break_shop()
    await world.click(SAM, world.card("approve"), "approve")
    await world.stop()
    world.slack.drop_events = True
    other = world.chat(BEN, world.slack.dm(BEN))
    await other.post("hello")

    async with another_worker(world) as baton:
        await eventually(lambda: other.replies)  # so the reading at the start is over
        await chat.post("never mind, cancel my refund")
        await world.settle()
        await baton.redis.delete(keys.GAP_READ)  # as a minute would, but Redis's clock cannot skip
        world.mend_shop()
        world.clock.skip(timedelta(minutes=1))

        async def is_decided():
            return not (await baton.tickets.get("T-1001")).open_proposals

        await eventually(is_decided)

    assert world.paid == []


async def test_the_bot_does_not_talk_over_staff_who_answered_in_downtime(world):
    known, new = world.chat(), world.chat(BEN)
    await known.say(QUESTION)
    async with downtime(world):
        await known.post("and order 1003?")
        await known.post("I'll check that for you", SAM)
        await new.post("where is order 2001?")
        await new.post("Ben, it leaves today", SAM)

    assert (len(known.replies), new.replies) == (1, [])
    assert ["With Sam Rivera" in card.shown for card in world.cards()] == [True, True]


async def test_new_requests_are_answered_once_wherever_they_were_written(world):
    resolved = world.chat()
    await resolved.say(QUESTION)
    await resolved.say("thanks, that's all")
    assert (await world.ticket()).status == "resolved"
    before = len(resolved.replies)
    top_level, direct = world.chat(), world.chat(BEN, world.slack.dm(BEN))
    async with downtime(world):
        missed = await top_level.post(QUESTION)
        await direct.post("where is order 2001?")
        await resolved.post("where is order 1003?", broadcast=True)
    await world.slack.deliver(missed, retry=3)
    await world.redis.delete(*await world.redis.keys(keys.seen("*")))  # as after three days
    async with downtime(world), another_worker(world):
        pass

    assert ["has shipped" in reply.shown for reply in top_level.replies] == [True]
    assert ["2001" in reply.shown for reply in direct.replies] == [True]
    assert ["1003" in reply.shown for reply in resolved.replies[before:]] == [True]
    assert notices(world) == []


async def test_messages_of_both_threads_go_in_order_and_before_a_later_live_one(world):
    chat = world.chat()
    await chat.say("I need a human")
    card = world.card("take_over")
    async with downtime(world, worker=False, wait=False):
        await chat.post("one")
        await world.slack.say(SAM, STAFF, "@Baton reply two", card.ts)
        await chat.post("three")
    await world.slack.say(SAM, STAFF, "@Baton reply four", card.ts)

    async with another_worker(world):
        await world.start_worker()
        await caught_up(world)

    assert (await said(world, "customer", "staff"))[1:] == ["one", "two", "three", "four"]
    assert [reply.shown.split("\n")[0] for reply in chat.replies[1:]] == ["two", "four"]


async def test_a_missed_yes_counts_only_if_it_was_written_after_the_question(world):
    asked, hasty = world.chat(), world.chat()
    await asked.say("refund $20 on order 1001")
    await world.stop_worker()
    await hasty.post("refund $10 on order 1004")
    async with unheard(world):
        await hasty.post("yes")
        await world.start_worker()
        await world.settle()
    async with downtime(world):
        await asked.post("yes")

    assert world.paid == [("1001", "20.00")]
    assert "yes" in await said(world, "customer", ticket="T-1002")


async def test_many_pages_and_429s_lose_nothing_and_trip_no_rate_limit(world, monkeypatch):
    monkeypatch.setattr(history, "PAGE", 2)
    chat = world.chat()
    await chat.say("I need a human")
    lines = [f"line {number}" for number in range(7)]
    others = [world.chat() for _ in range(3)]
    async with downtime(world, BATON_RATE_LIMIT=2):
        for line in lines:
            await chat.post(line)
        for other in others:
            await other.post("where is order 1003?")
        for method in HISTORY:
            world.slack.fail_next(method, RateLimited(1))

    assert (await said(world, "customer"))[1:] == lines
    assert [len(other.replies) for other in others] == [1, 1, 1]
    assert world.whispers(ANA) == notices(world) == []


async def test_edits_and_deletions_in_an_open_ticket_are_followed(world):
    chat = world.chat()
    first = await chat.post("I need a human about Zebediah")
    edited, deleted, _ = [await chat.post(text) for text in ("it is red", "call Yolanda", "soon")]
    await world.settle()
    async with downtime(world):
        await world.slack.edit(edited, "it is blue")
        await world.slack.remove(deleted)
        await world.slack.remove(first)
    async with downtime(world):
        pass

    texts = await said(world, "customer")
    assert texts[0] == texts[2] == "[deleted]"
    assert [texts[1], *texts[3:]] == ["it is red", "soon", "it is blue"]


async def test_a_first_start_answers_no_history(world):
    async with downtime(world):
        await world.redis.flushall()
        async with another_worker(world):  # a start that never came to listen
            pass
        await world.chat().post(QUESTION)
        await world.chat(BEN, world.slack.dm(BEN)).post("hello")
    async with downtime(world):
        pass

    assert [message for message in world.slack.all_messages() if message.from_bot] == []


async def test_an_upgrade_reads_from_the_last_message_that_the_release_stored(world):
    old, chat = world.chat(), world.chat()
    await old.post(QUESTION, deliver=False)
    await chat.request("refund $80 on order 1001")
    async with downtime(world):
        await world.redis.delete(keys.GAP)
        await chat.post("never mind, cancel my refund")

    assert (await world.ticket()).open_proposals == old.replies == []


async def test_what_was_answered_after_a_back_up_is_not_answered_again(world):
    chat, record = world.chat(), await world.redis.hgetall(keys.GAP)
    await chat.request("refund $20 on order 1001")
    before = len(chat.replies)
    async with downtime(world):
        await world.redis.flushall()
        await world.redis.hset(keys.GAP, mapping=record)
        await chat.post(QUESTION)

    assert ["has shipped" in reply.shown for reply in chat.replies[before:]] == [True]


async def test_with_only_when_mentioned_what_came_before_the_mention_stays_unanswered(world):
    config, chat = {"desk": {"only_when_mentioned": True}}, world.chat()
    await world.start(config)
    await chat.say_unanswered("where is order 1003?")
    await chat.say(f"@Baton {QUESTION}")
    async with downtime(world, config):
        await chat.post("where is order 1004?")

    assert ["1004" in reply.shown for reply in chat.replies] == [False, True]


async def test_without_the_scope_to_list_them_known_direct_messages_are_still_read(world):
    known = world.chat(ANA, world.slack.dm(ANA))
    await known.say(QUESTION)
    fail(world, ApiError("missing_scope"), ["users.conversations"])
    for order in ("1003", "1004"):
        async with downtime(world):
            await known.post(f"where is order {order}?")
        assert order in known.last.shown

    assert ["im:read" in notice for notice in notices(world)] == [True]


@pytest.mark.parametrize("error", ["missing_scope", "not_in_channel"])
async def test_staff_are_told_of_a_gap_that_slack_refuses_and_tickets_go_on(world, error):
    chat = world.chat()
    await chat.say(QUESTION)
    async with downtime(world, wait=False):
        fail(world, ApiError(error))

    await eventually(lambda: notices(world))
    assert "1003" in (await chat.say("where is order 1003?")).shown
    assert await world.baton.problems.current()


async def test_a_failing_history_holds_slacks_tickets_for_ten_minutes_and_not_the_apis(world):
    chat = world.chat()
    await chat.request("refund $80 on order 1001")
    async with downtime(world, wait=False, BATON_API_TOKEN="t" * 32):
        fail(world, ServerError())
    await world.slack.click(SAM, world.card("approve"), "approve")
    await until_held(world, chat)

    async with httpx.AsyncClient(headers={"Authorization": f"Bearer {'t' * 32}"}) as http:
        body = {"email": "ana@example.com", "text": "I need a human"}
        assert (await http.post(f"{world.url}/tickets", json=body)).is_success
    await eventually(lambda: any("take_over" in card.buttons for card in world.cards()))
    assert world.paid == []

    await world.skip(minutes=10)
    assert world.paid == [("1001", "80.00")]
    assert any("T-1001 has waited ten minutes" in notice for notice in notices(world))


async def test_a_newer_gap_leaves_the_tickets_that_wait_in_their_order(world):
    chats = [world.chat(), world.chat(BEN)]
    async with downtime(world, wait=False):
        fail(world, ServerError())
    for chat in chats:
        await chat.post(QUESTION)
        await until_held(world, chat)
    before = await world.redis.zrange(keys.GAP_WAITING, 0, -1, withscores=True)

    await gaps.Gaps(world.redis).note(missed=True)

    assert len(before) == 2
    assert await world.redis.zrange(keys.GAP_WAITING, 0, -1, withscores=True) == before


async def test_after_an_interruption_the_direct_messages_not_yet_read_come_first(
    world, monkeypatch
):
    monkeypatch.setattr(places, "DIRECT_AT_ONCE", 1)
    known, new = world.chat(ANA, world.slack.dm(ANA)), world.chat(BEN, world.slack.dm(BEN))
    await known.say(QUESTION)
    await known.say("thanks, that's all")
    asked, never = [], asyncio.Event()
    long_ago = (world.clock.now() - timedelta(days=30)).timestamp()

    async def stall_at_the_second(method, params):
        is_whole = method == "conversations.history" and float(params["oldest"]) < long_ago
        if is_whole and params["channel"] in (known.channel, new.channel):
            asked.append(params["channel"])
            if len(asked) == 2:
                await never.wait()

    async with downtime(world, wait=False):
        await known.post("where is order 1003?")
        await new.post("where is order 2001?")
        world.slack.intercept = stall_at_the_second
    await eventually(lambda: len(asked) == 2)
    async with downtime(world):
        never.set()

    assert asked[:3] == [new.channel, known.channel, known.channel]
    assert "1003" in known.last.shown


async def test_a_ticket_with_work_is_read_while_the_other_places_still_wait(world):
    chat, go_on = world.chat(), asyncio.Event()
    await chat.say(QUESTION)

    async def intercept(method, params):
        if method == "users.conversations":
            await go_on.wait()

    async with downtime(world, wait=False):
        await chat.post("where is order 1003?")
        world.slack.intercept = intercept
    await eventually(lambda: len(chat.replies) == 2)
    assert "1004" in (await chat.say("where is order 1004?")).shown
    assert await world.redis.hexists(keys.GAP, "since")
    go_on.set()


async def test_a_message_that_could_not_be_stored_is_read_once_redis_takes_writes_again(world):
    chat, world.slack.retry_delays = world.chat(), ()
    await world.redis.config_set("min-replicas-to-write", 1)
    try:
        await chat.post(QUESTION)
    finally:
        await world.redis.config_set("min-replicas-to-write", 0)

    await eventually(lambda: chat.replies)


async def test_what_was_written_while_slack_was_away_is_read_when_it_is_back(world):
    chat, slack = world.chat(), world.baton.adapters["slack"]
    fail(world, ServerError(), None)
    await world.chat(BEN).post("where is order 2001?")
    await eventually(lambda: slack.watch.slack_is_away)
    async with unheard(world):
        await chat.post(QUESTION)
    world.slack.intercept = None

    await eventually(lambda: chat.replies)


async def test_a_listener_that_freezes_is_missed_by_a_worker_that_lives(world, monkeypatch):
    chat = world.chat()
    await world.stop_worker()
    async with another_worker(world):
        await caught_up(world)
        with monkeypatch.context() as patch:
            listeners_record = world.baton.adapters["slack"].watch.gaps
            patch.setattr(listeners_record, "note", lambda **_: asyncio.Event().wait())
            await chat.post(QUESTION, deliver=False)
            patch.setattr(gaps, "SILENT_AFTER", timedelta(milliseconds=100))

            await eventually(lambda: chat.replies)


async def test_a_slow_staff_channel_does_not_keep_a_missed_reply_from_being_found(world):
    chat, go_on = world.chat(), asyncio.Event()
    await chat.say(QUESTION)

    async def intercept(method, params):
        if method in HISTORY and params["channel"] == STAFF:
            await go_on.wait()

    async with downtime(world, wait=False):
        await chat.post("where is order 1003?")
        world.slack.intercept = intercept

    await eventually(lambda: len(chat.replies) == 2)
    go_on.set()
    await caught_up(world)


async def test_the_thread_that_has_waited_longest_is_read_first(world, monkeypatch):
    monkeypatch.setattr(reader, "THREADS_AT_ONCE", 1)
    older, newer, asked = world.chat(ANA), world.chat(BEN), []
    await older.say(QUESTION)
    await newer.say("where is order 2001?")

    async def intercept(method, params):
        if method == "conversations.replies":
            asked.append(params["ts"])

    async with downtime(world):
        waiting = [await chat.post("do you ship to Canada?") for chat in (newer, older)]
        world.slack.intercept = intercept

    assert asked[0] == waiting[0].thread_ts
