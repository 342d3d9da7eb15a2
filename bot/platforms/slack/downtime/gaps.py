"""The stretch of time in which Slack's events may have been lost, shared by all processes.

A gap opens when no listener has been heard from, or when a process says that it may have missed
something. It closes when its messages have been read from Slack's history. All times are Redis's,
so that processes need not agree on the clock.

Redis: a hash with `first` (nothing older is ever read), `begun` (Baton has listened at all),
`heard` (a listener was last storing), `deaf` (it has stopped), and the gap's `since` and `until`.
"""

from dataclasses import dataclass
from datetime import timedelta
from math import ceil

from redis.asyncio import Redis

from baton import keys
from tools.scripts import run_script

SILENT_AFTER = timedelta(seconds=5)
# A fault begins before it is noticed, and Slack's clock is not ours. What is read twice is dropped.
OVERLAP = timedelta(minutes=2)
KEPT_FOR = timedelta(days=400)

_NOW = """
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
"""
_BEGIN = (
    _NOW
    + """
local first = math.min(tonumber(ARGV[1]) or now, now)
if redis.call('HEXISTS', KEYS[1], 'begun') == 1 then return 0 end
redis.call('DEL', KEYS[1])
redis.call('HSET', KEYS[1], 'first', first, 'heard', first)
if ARGV[1] ~= '' then redis.call('HSET', KEYS[1], 'begun', 1) end
redis.call('PEXPIRE', KEYS[1], ARGV[2])
return 1
"""
)
_NOTE = (
    _NOW
    + """
local listener, doubts, silent_after, overlap, kept_for = unpack(ARGV)
local state = redis.call('HMGET', KEYS[1], 'first', 'heard', 'deaf', 'since', 'until')
local first, heard = tonumber(state[1]) or now, tonumber(state[2]) or now
local since, until_ = tonumber(state[4]), tonumber(state[5])
local deaf = state[3] or now - heard > tonumber(silent_after)
local opens = doubts == '1' or (deaf and (listener == 'hears' or not since))
if opens then
  since, until_ = math.min(since or now, math.max(first, heard - overlap)), now
  redis.call('HSET', KEYS[1], 'since', since, 'until', until_)
end
if listener == 'hears' then
  heard, deaf = now, false
  redis.call('HDEL', KEYS[1], 'deaf')
  redis.call('HSET', KEYS[1], 'begun', 1)
elseif listener == 'stopped' then
  deaf = true
  redis.call('HSET', KEYS[1], 'deaf', 1)
end
if opens or listener ~= '' or not state[1] then
  redis.call('HSET', KEYS[1], 'first', first, 'heard', heard)
  redis.call('PEXPIRE', KEYS[1], kept_for)
end
return since and {since, until_, now, deaf and 1 or 0}
"""
)
_READ_UP_TO = (
    _NOW
    + """
local began, silent_after, overlap = tonumber(ARGV[1]), tonumber(ARGV[2]), ARGV[3]
local heard, deaf, since, until_ = unpack(
  redis.call('HMGET', KEYS[1], 'heard', 'deaf', 'since', 'until'))
if not since then return 1 end
deaf = deaf or now - heard > silent_after
if not deaf and tonumber(until_) <= began then
  redis.call('HDEL', KEYS[1], 'since', 'until')
  redis.call('DEL', unpack(KEYS, 2))
  return 1
end
redis.call('HSET', KEYS[1], 'since', math.max(since, began - overlap))
if deaf then redis.call('HSET', KEYS[1], 'deaf', 1, 'heard', math.max(heard, began)) end
return 0
"""
)


@dataclass(frozen=True)
class Gap:
    """In epoch seconds."""

    since: float
    until: float  # a reading that began earlier than this may have missed something
    now: float
    is_growing: bool  # no listener is storing, so a reading is soon out of date


class Gaps:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    async def has_begun(self) -> bool:
        """A start that failed before it listened does not count."""
        return bool(await self._redis.hexists(keys.GAP, "begun"))

    async def begin(self, last_heard: float | None) -> bool:
        """Start the record, now or at an earlier release's last message. False if it has begun."""
        first = "" if last_heard is None else ceil(last_heard * 1000)
        return bool(await run_script(self._redis, _BEGIN, [keys.GAP], first, _ms(KEPT_FOR)))

    async def note(
        self, *, listening: bool = False, stopped: bool = False, missed: bool = False
    ) -> Gap | None:
        """Record that a process is listening, has stopped or missed events. Returns the gap."""
        listener = "hears" if listening else "stopped" if stopped else ""
        times = map(_ms, (SILENT_AFTER, OVERLAP, KEPT_FOR))
        found = await run_script(self._redis, _NOTE, [keys.GAP], listener, int(missed), *times)
        if not found:
            return None
        since, until, now, is_growing = found
        return Gap(since / 1000, until / 1000, now / 1000, bool(is_growing))

    async def read_up_to(self, began: float) -> bool:
        """All that was written before then is stored. Say whether that closes the gap."""
        sets = [keys.GAP, keys.GAP_WAITING, keys.GAP_READ]
        times = round(began * 1000), _ms(SILENT_AFTER), _ms(OVERLAP)
        return bool(await run_script(self._redis, _READ_UP_TO, sets, *times))


def _ms(duration: timedelta) -> int:
    return duration // timedelta(milliseconds=1)
