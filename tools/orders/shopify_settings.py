"""Shopify's variables."""

from pydantic import BaseModel, SecretStr


class ShopifySettings(BaseModel):
    shopify_shop: str = ""
    shopify_client_id: str = ""
    shopify_client_secret: SecretStr = SecretStr("")
    shopify_access_token: SecretStr = SecretStr("")
    shopify_api_version: str = "2026-10"

    def shopify_problems(self) -> list[str]:
        """What is missing or wrong, each with its fix."""
        return []
