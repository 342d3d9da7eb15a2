"""Stripe's variables."""

import os
from importlib.util import find_spec

from pydantic import BaseModel, SecretStr


class StripeSettings(BaseModel):
    stripe_api_key: SecretStr = SecretStr("")
    stripe_api_url: str = "https://api.stripe.com"

    def stripe_problems(self) -> list[str]:
        """What is missing or wrong, each with its fix."""
        problems = []
        if find_spec("stripe") is None:
            problems.append(
                "BATON_ORDERS=stripe needs Stripe's library. Install Baton again with its "
                "`stripe` extra: in a checkout, `uv sync --inexact --extra stripe`."
            )
        key = self.stripe_api_key.get_secret_value()
        if not (key.startswith(("rk_", "sk_")) and key.isascii() and key.isidentifier()):
            fault = "is not a secret key, which starts with rk_ or sk_" if key else "is not set"
            problems.append(
                f"STRIPE_API_KEY {fault}. Create a restricted key at "
                "https://dashboard.stripe.com/apikeys, as docs/guides/stripe.md describes."
            )
        if not self.stripe_api_url.startswith(("https://", "http://")):
            problems.append("STRIPE_API_URL is not a full address. Remove it, to use Stripe's own.")
        if os.environ.get("STRIPE_LOG") in ("debug", "info"):
            problems.append("STRIPE_LOG would print customers' details to the log. Remove it.")
        return problems
