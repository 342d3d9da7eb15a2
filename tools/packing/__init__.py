"""Compresses JSON that will seldom be read again. Readers take it packed or plain."""

import zlib
from collections.abc import Iterable
from typing import Any

from pydantic_core import from_json

from tools.packing.dictionary import DICTIONARY

_HEADER = b"x"  # zlib's first byte, with which no JSON and no checkpoint's id begins


def pack(*records: bytes) -> bytes:
    """Each is JSON on one line."""
    packer = zlib.compressobj(zlib.Z_BEST_COMPRESSION, zdict=DICTIONARY)
    return packer.compress(b"\n".join(records)) + packer.flush()


def is_packed(stored: bytes) -> bool:
    return stored.startswith(_HEADER)


def unpack(stored: bytes) -> bytes:
    return zlib.decompressobj(zdict=DICTIONARY).decompress(stored) if is_packed(stored) else stored


def unpack_list(elements: list[bytes]) -> list[bytes]:
    """The records of a Redis list, in which one element may hold many."""
    return [record for element in elements for record in unpack(element).split(b"\n")]


def parse_records(records: Iterable[bytes]) -> list[dict[str, Any]]:
    """All in one call, which is far quicker than one by one."""
    parsed: list[dict[str, Any]] = from_json(b"[%b]" % b",".join(records))
    return parsed
