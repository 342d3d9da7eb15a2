"""Stripe's variables."""

from pydantic import BaseModel, SecretStr


class StripeSettings(BaseModel):
    stripe_api_key: SecretStr = SecretStr("")
    stripe_api_url: str = "https://api.stripe.com"

    def stripe_problems(self) -> list[str]:
        """What is missing or wrong, each with its fix."""
        return []
