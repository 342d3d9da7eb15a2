"""What Baton's HTTP clients share: reading failures and `Retry-After`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import httpx
from pydantic import ValidationError

from baton.errors import OutcomeUnknown, Unavailable

NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
DEFAULT_WAIT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 3600.0


@contextmanager
def connection_errors(service: str, *, may_write: bool = False) -> Iterator[None]:
    """Raise Unavailable, or OutcomeUnknown for a write that may have reached the service."""
    try:
        yield
    except (httpx.RequestError, OSError) as error:  # httpx lets some TLS errors through as they are
        in_doubt = may_write and not isinstance(error, NEVER_SENT)
        cause = f"the connection to {service} failed ({type(error).__name__})"
        raise (OutcomeUnknown if in_doubt else Unavailable)(cause) from error


def first_problem(error: ValidationError) -> str:
    """Name the field and not its value, which may be a customer's."""
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc'])) or 'body'}: {first['msg']}"


def retry_after(status: int, headers: Mapping[str, str]) -> float | None:
    """Seconds to wait. A rate limit that names no time still asks for a pause."""
    header = headers.get("Retry-After", "")
    try:
        if header.replace(".", "", 1).isdecimal():
            seconds = float(header)
        else:
            seconds = (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds()
    except (TypeError, ValueError):
        return DEFAULT_WAIT_SECONDS if status == 429 else None
    return min(max(seconds, 0), LONGEST_WAIT_SECONDS)
