"""Says what will go, asks, erases, and says what is out of reach."""

import asyncio
import sys
from contextlib import suppress

import typer
from redis.asyncio import Redis
from redis.exceptions import ResponseError

from baton.errors import SetupError
from baton.wording import clip, counted
from bot.admin.forget.conversations import Eraser, check_settled, delete_checkpoints
from bot.admin.forget.indexes import index_erasures
from bot.admin.forget.search import SearchResult, identify, search
from bot.admin.forget.subject import DataSubject
from bot.admin.stored import open_redis, write_all
from bot.admin.stored_tickets import StoredTicket, read_tickets
from bot.config.settings import Settings
from bot.platforms.registry import PLATFORMS, one_of
from handover.reports.words import printable
from tools.knowledge.saved.store import forgetting_origin

CHATS = one_of(*(f"{platform.title}'s" for platform in PLATFORMS if platform.channel_example))
OUT_OF_REACH = f"""\
Baton cannot reach:
  - {CHATS} own copies: their messages, the bot's replies, and staff's cards
  - the shop, which has their orders, refunds and addresses
  - backups of Redis, and reports or exports that were saved
  - whatever an LLM provider has kept, if LLM_MODEL was ever set"""
YOUR_REDIS = "  - your Redis server's files, until it rewrites them (BGREWRITEAOF and BGSAVE)"


async def forget_customer(settings: Settings, typed: str, *, ask: bool) -> None:
    async with open_redis(settings) as redis:
        await delete_checkpoints(redis)
        subject = await identify(redis, typed)
        found = await search(redis, subject)
        if found.is_nothing:
            raise SetupError(
                f"Nothing stored names {printable(typed)}, so nothing was erased. Check the "
                "spelling, or try their Slack member id: Baton keeps no address for someone who "
                "only wrote in other people's threads."
            )
        check_settled(subject, found.own + found.others)
        print(printable(_describe(subject, found)))
        if ask:
            _confirm()
            found = await search(redis, subject)  # they may have written meanwhile
        await _erase(redis, subject, found)
        if not settings.redis_url:
            await _rewrite_file(redis)
    print("Erased. The audit of money stays, with order numbers and amounts but no name.")
    if found.saved:
        print(
            "The saved answers that came from them are still in use. Read them, and edit any that "
            f"says too much, or run: baton answers retire {' '.join(a.id for a in found.saved)}"
        )
    print(OUT_OF_REACH + (f"\n{YOUR_REDIS}" if settings.redis_url else ""))


async def _erase(redis: Redis, subject: DataSubject, found: SearchResult) -> None:
    """Their own tickets go last, since a second run finds them by those."""
    eraser = Eraser(redis, subject, frozenset(found.words))
    own = {record.ticket.conversation: record.ticket.id for record in found.own}
    others = {record.ticket.conversation: record.ticket.id for record in found.others}
    elsewhere: dict[str, str | None] = dict.fromkeys(found.waiting - own.keys()) | others
    # Whatever is going to refuse should do so before anything is gone.
    for conversation in elsewhere | own:
        await eraser.wait_for(conversation)
    check_settled(subject, await read_tickets(redis, [*own.values(), *others.values()]))

    await write_all(redis, found.indexes)
    for conversation, ticket_id in (elsewhere | own).items():
        await eraser.erase_from(conversation, ticket_id)
    await delete_checkpoints(redis)
    # A worker may have added to the indexes meanwhile.
    indexes = await index_erasures(redis, subject, {*own.values()})
    await write_all(
        redis, [*indexes, *found.links, *(forgetting_origin(a.id) for a in found.saved)]
    )


def _describe(subject: DataSubject, found: SearchResult) -> str:
    def listed(records: list[StoredTicket]) -> str:
        return ", ".join(record.ticket.id for record in records) or "none"

    known_by = [*sorted(subject.names), *sorted(subject.addresses), *sorted(subject.accounts)]
    lines = [
        f"Customer: {', '.join(known_by)}",
        f"Their tickets, to be removed: {listed(found.own)}",
        f"Other people's tickets, to lose their lines and name: {listed(found.others)}",
    ]
    if still_open := [record for record in found.own if record.ticket.handover]:
        lines.append(f"Still with staff, whose cards will stop working: {listed(still_open)}")
    if found.waiting:
        lines.append(f"Messages in transit: in {counted(len(found.waiting), 'conversation')}")
    if found.saved:
        lines.append("Saved answers that came from them, which stay:")
        lines += [f"  {each.id}  {clip(each.question, 80)}" for each in found.saved]
    lines.append(f"Entries in the ledger and indexes: {len(found.indexes) + len(found.links)}")
    return "\n".join(lines)


def _confirm() -> None:
    with suppress(typer.Abort):
        if typer.confirm("Erase all this? It cannot be undone."):
            return
    hint = "" if sys.stdin.isatty() else " In a script, add --yes."
    raise SetupError(f"Nothing was erased.{hint}")


async def _rewrite_file(redis: Redis) -> None:
    """The private server's file holds every write that was ever made, until it is rewritten."""

    async def finished() -> None:
        waits = ("aof_rewrite_in_progress", "aof_rewrite_scheduled")
        while any(map((await redis.info("persistence")).get, waits)):  # noqa: ASYNC110
            await asyncio.sleep(0.05)

    await finished()  # one that began earlier still has them
    with suppress(ResponseError):  # Redis has just begun one itself
        await redis.bgrewriteaof()
    await finished()
