"""Stripe's errors, as Baton's. Only a refusal is quoted: the others may hold part of the key."""

from collections.abc import Iterator
from contextlib import contextmanager

import stripe
from pydantic import ValidationError

from baton.errors import BatonError, Misshapen, OutcomeUnknown, Refused, Unavailable
from baton.wording import clip
from tools.http import NEVER_SENT, retry_after

# By name, since the SDK picks its own HTTP library.
UNSENT = {error.__name__ for error in NEVER_SENT}
HINTS = {401: "; check STRIPE_API_KEY", 403: "; check the permissions of STRIPE_API_KEY"}


@contextmanager
def reading() -> Iterator[None]:
    try:
        yield
    except stripe.StripeError as error:
        raise _unavailable(error) from None
    except ValidationError as error:
        where = ".".join(map(str, error.errors()[0]["loc"]))
        raise Misshapen(f"Stripe's reply is not as expected ({where})") from None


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
    status, headers = error.http_status or 0, error.headers or {}
    should_retry = headers.get("stripe-should-retry")
    turned_away = status in HINTS or isinstance(error, stripe.RateLimitError)
    if turned_away or type(error.__cause__).__name__ in UNSENT:
        return _unavailable(error)
    if isinstance(error, stripe.InvalidRequestError | stripe.CardError):
        if should_retry == "true":
            return _unavailable(error)
        return Refused(clip(error.user_message or describe(error), 200))
    # Stripe keeps such an answer under the key, and may still make the refund days later, when
    # the key no longer guards it. A 409 is not kept: it only says that an attempt is running.
    is_kept = should_retry == "false" or headers.get("idempotent-replayed") == "true"
    is_final = (status >= 500 and is_kept) or isinstance(error, stripe.IdempotencyError)
    return OutcomeUnknown(describe(error), accepted=is_final or status == 200)
