"""Downloads a file from Slack, and posts one by Slack's three-step upload."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import aiohttp
from slack_sdk.web.async_client import AsyncWebClient
from yarl import URL

from baton.errors import Refused, Unavailable
from bot.platforms.names import one_line
from bot.platforms.slack.api import PLATFORM, Json, read, write
from bot.platforms.slack.formats.markup import escape
from bot.runtime.outbox.platform import Fetched
from handover.model.places import File, Place

FILE_HOSTS = ("files.slack.com", "files.slack-gov.com")
_NO_LIMIT = aiohttp.ClientTimeout()  # the outbox times the whole copy


def attached(message: Json) -> tuple[File, ...]:
    return tuple(
        File(
            platform=PLATFORM,
            id=file["id"],
            name=one_line(file.get("name"), 150),
            size=file.get("size") or 0,
        )
        for file in message.get("files") or ()
        if "id" in file
    )


@dataclass(frozen=True)
class FileCopier:
    client: AsyncWebClient
    session: aiohttp.ClientSession
    max_bytes: int

    async def fetch(self, file: File) -> Fetched:
        try:
            # An event may give only a stub, and its addresses expire.
            about = (await read(self.client.files_info(file=file.id)))["file"]
        except Refused as refusal:
            raise Refused(f"it is deleted, or hidden from Baton ({refusal})") from None
        with _calling_the_file_host():
            return Fetched(about.get("name") or "file", await self._download(about))

    async def post(self, file: Fetched, place: Place, comment: str) -> str:
        with _calling_the_file_host():
            upload_id = await self._upload(*file)
        await write(
            self.client.files_completeUploadExternal(
                files=[{"id": upload_id, "title": file.name}],
                channel_id=place.channel,
                thread_ts=place.thread,
                initial_comment=escape(comment),
            )
        )
        return upload_id

    async def _download(self, about: Json) -> bytes:
        url = URL(about.get("url_private_download") or about.get("url_private") or "")
        if about.get("is_external") or not self._may_have_token(url):
            raise Refused("it is stored outside Slack")
        self._check_size(about.get("size") or 0)
        headers = {"Authorization": f"Bearer {self.client.token}"}
        data = bytearray()
        async with self.session.get(url, headers=headers, timeout=_NO_LIMIT) as response:
            response.raise_for_status()
            async for chunk in response.content.iter_any():
                data += chunk
                self._check_size(len(data))
            # Without the right to a file, Slack answers 200 with its sign-in page.
            if response.content_type == "text/html" and len(data) != about.get("size"):
                raise Refused("Slack would not let Baton read it")
        if not data:
            raise Refused("it is empty")
        return bytes(data)

    async def _upload(self, name: str, data: bytes) -> str:
        slot = await read(self.client.files_getUploadURLExternal(filename=name, length=len(data)))
        async with self.session.post(slot["upload_url"], data=data, timeout=_NO_LIMIT) as response:
            response.raise_for_status()
        return str(slot["file_id"])

    def _may_have_token(self, url: URL) -> bool:
        is_slacks = url.scheme == "https" and url.host in FILE_HOSTS
        return is_slacks or (url.absolute and url.origin() == URL(self.client.base_url).origin())

    def _check_size(self, size: int) -> None:
        if size > self.max_bytes:
            raise Refused(f"it is over the limit of {self.max_bytes / 1e6:g} MB")


@contextmanager
def _calling_the_file_host() -> Iterator[None]:
    try:
        yield
    except aiohttp.ClientError as error:
        raise Unavailable(f"Slack's file host failed ({type(error).__name__})") from None
