"""The token that makes one worker a conversation's only writer.

A worker that was paused past its lease carries on beside its successor. Checking before a write
would not stop it, so the check and the writes are one script.

Redis: field `fence` of the conversation's hash.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any
from uuid import uuid4

from pydantic_core import to_json
from redis.asyncio import Redis
from redis.commands.core import AsyncScript

from baton import keys
from baton.errors import FenceLost

Command = tuple[str | bytes | int | float, ...]

_TAKE = """
if redis.call('EXISTS', KEYS[1]) == 0 then return 0 end
redis.call('HSET', KEYS[1], 'fence', ARGV[1])
return 1
"""

# ARGV: the token; the commands as JSON, since the client is slow to pack many words; then the words
# that are bytes, whose places a number holds. The first command may be a condition,
# ('EXPECT', value, read command...).
_WRITE = """
if redis.call('HGET', KEYS[1], 'fence') ~= ARGV[1] then return 'lost' end
local replies = {}
for _, words in ipairs(cjson.decode(ARGV[2])) do
  for at, word in ipairs(words) do
    if type(word) == 'number' then words[at] = ARGV[2 + word] end
  end
  if words[1] == 'EXPECT' then
    if tostring(redis.call(unpack(words, 3)) or 0) ~= words[2] then return 'unexpected' end
  else
    replies[#replies + 1] = redis.call(unpack(words))
  end
end
return replies
"""


@cache
def _script(source: str) -> AsyncScript:
    return AsyncScript(None, source.encode())  # type: ignore[arg-type]


@dataclass(frozen=True)
class Fence:
    redis: Redis
    conversation: str
    token: str

    @classmethod
    async def take(cls, redis: Redis, conversation: str) -> "Fence | None":
        """Shut out every earlier holder. None if the conversation no longer exists."""
        fence = cls(redis, conversation, uuid4().hex)
        return fence if await redis.register_script(_TAKE)([fence.key], [fence.token]) else None

    @property
    def key(self) -> str:
        return keys.conversation(self.conversation)

    async def write(self, *commands: Command) -> list[Any]:
        """Run all of the commands, or raise FenceLost and run none."""
        replies: list[Any] = await self._run(commands)
        return replies

    async def write_if(self, read: Command, gives: int, *commands: Command) -> bool:
        """As `write`, but only while a read gives this number. A missing key reads as 0."""
        return isinstance(await self._run([("EXPECT", gives, *read), *commands]), list)

    async def _run(self, commands: Sequence[Command]) -> Any:
        binary: list[bytes] = []

        def place_of(word: bytes) -> int:
            binary.append(word)
            return len(binary)

        words = [[place_of(w) if isinstance(w, bytes) else str(w) for w in c] for c in commands]
        given: list[str | bytes] = [self.token, to_json(words), *binary]
        replies = await _script(_WRITE)([self.key], given, self.redis)
        if replies == b"lost":
            raise FenceLost(self.conversation)
        return replies
