"""Polls the tracker, and tells each linked ticket of a change.

Redis: a key whose expiry lets one worker poll next.
"""

from dataclasses import dataclass
from datetime import timedelta
from uuid import uuid4

from redis.asyncio import Redis

from baton import keys
from baton.errors import BatonError, Unavailable
from bot.runtime.inbox import Inbox
from bot.runtime.problems import Problems
from handover.model.events import IssueChanged
from handover.storage.issues import watched
from tools.trackers.tracker import Tracker


@dataclass(frozen=True)
class IssueWatch:
    redis: Redis
    inbox: Inbox
    tracker: Tracker
    problems: Problems
    every: timedelta

    async def __call__(self) -> None:
        if not await self.redis.set(keys.ISSUES_POLLED, "", nx=True, px=self.every):
            return
        if not (links := await watched(self.redis, self.tracker.scope)):
            return
        try:
            current = await self.tracker.current({issue.id for _, issue in links})
        except BatonError as fault:
            await self.problems.report(f"Issues' states cannot be read: {fault}")
            if isinstance(fault, Unavailable) and fault.retry_after:
                pause = max(timedelta(seconds=fault.retry_after), self.every)
                await self.redis.set(keys.ISSUES_POLLED, "", px=pause)
            return
        for conversation, known in links:
            now = current.get(known.id, known) or known.model_copy(update={"state": "gone"})
            if now != known:
                await self.inbox.add_to(conversation, IssueChanged(id=uuid4().hex, issue=now))
