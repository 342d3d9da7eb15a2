"""Stripe's errors, as Baton's. Only a refusal is quoted: the others may hold part of the key."""

from collections.abc import Iterator
from contextlib import contextmanager

import stripe
from pydantic import ValidationError

from baton.errors import BatonError, MalformedRecord, OutcomeUnknown, Refused, Unavailable
from baton.wording import clip
from tools.calls.http import NEVER_SENT, first_problem, retry_after

# By name, since the SDK picks its own HTTP library.
UNSENT = {error.__name__ for error in NEVER_SENT}
HINTS = {401: "; check STRIPE_API_KEY", 403: "; check the permissions of STRIPE_API_KEY"}
# Another request holds the charge or the key, and it may be an earlier attempt at this refund.
BUSY = ("lock_timeout", "idempotency_key_in_use")
REFUSALS = ("invalid_request_error", "card_error")


@contextmanager
def reading() -> Iterator[None]:
    try:
        yield
    except stripe.StripeError as error:
        raise _unavailable(error) from None
    except ValidationError as error:
        where = first_problem(error)
        raise MalformedRecord(f"Stripe's reply is not as expected ({where})") from None


@contextmanager
def writing() -> Iterator[None]:
    try:
        yield
    except stripe.StripeError as error:
        raise _of_a_write(error) from None
    except ValidationError:
        raise OutcomeUnknown("Stripe's reply held no refund", accepted=True) from None


def describe(error: stripe.StripeError) -> str:
    if error.http_status is None:
        return f"the connection to Stripe failed ({type(error.__cause__).__name__})"
    return f"Stripe answered {error.http_status}{HINTS.get(error.http_status, '')}"


def _unavailable(error: stripe.StripeError) -> Unavailable:
    status = 429 if isinstance(error, stripe.RateLimitError) else error.http_status or 0
    return Unavailable(describe(error), retry_after=retry_after(status, error.headers or {}))


def _of_a_write(error: stripe.StripeError) -> BatonError:
    """The outcome is unknown unless the answer is one that proves that nothing was done."""
    status, headers = error.http_status or 0, error.headers or {}
    should_retry = headers.get("stripe-should-retry")
    kind, code = (getattr(error.error, name, None) for name in ("type", "code"))
    is_busy = code in BUSY or status == 409
    # A 429 that does not name a rate limit is a lock time-out.
    is_limited = code == "rate_limit" or "stripe-rate-limited-reason" in headers
    turned_away = status in HINTS or (isinstance(error, stripe.RateLimitError) and is_limited)
    if (turned_away and not is_busy) or type(error.__cause__).__name__ in UNSENT:
        return _unavailable(error)
    is_refusal = status in (400, 402, 404) and kind in REFUSALS
    if is_refusal and not is_busy and should_retry != "true":
        return Refused(clip(error.user_message or describe(error), 200))
    # Stripe keeps such an answer under the key, and may still make the refund days later, when
    # the key no longer guards it. A 409 is not kept: it only says that an attempt is running.
    is_kept = should_retry == "false" or headers.get("idempotent-replayed") == "true"
    is_final = (status >= 500 and is_kept) or isinstance(error, stripe.IdempotencyError)
    return OutcomeUnknown(
        describe(error),
        accepted=is_final or status == 200,
        retry_after=retry_after(status, headers),
    )
