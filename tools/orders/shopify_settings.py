"""Shopify's variables."""

import re

from pydantic import BaseModel, SecretStr

OLDEST_VERSION = "2026-04"
_HANDLE = r"([a-z0-9][a-z0-9-]*)"
_STORE = re.compile(
    rf"{_HANDLE}|(?:https?://)?(?:{_HANDLE}\.myshopify\.com|admin\.shopify\.com/store/{_HANDLE})"
    r"(?:[/?#].*)?"
)
# Any other host would be sent the app's secret.
_LOCAL = re.compile(r"https?://(?:localhost|127\.0\.0\.1|\[::1\])(?::\d{1,5})?(?:/[\w/-]*)?")


class ShopifySettings(BaseModel):
    shopify_shop: str = ""
    shopify_client_id: str = ""
    shopify_client_secret: SecretStr = SecretStr("")
    shopify_access_token: SecretStr = SecretStr("")
    shopify_api_version: str = "2026-10"

    @property
    def shopify_url(self) -> str | None:
        shop = self.shopify_shop.strip()
        if store := _STORE.fullmatch(shop.lower()):
            return f"https://{store[1] or store[2] or store[3]}.myshopify.com"
        return shop.rstrip("/") if _LOCAL.fullmatch(shop) else None

    def shopify_problems(self) -> list[str]:
        """What is missing or wrong, each with its fix."""
        problems = []
        if not self.shopify_url:
            problems.append(
                "SHOPIFY_SHOP must name your store, such as acme or acme.myshopify.com, not its "
                "public domain. You can paste the address of any page of its Shopify admin."
            )
        token = self.shopify_access_token.get_secret_value().strip()
        pair = (self.shopify_client_id, self.shopify_client_secret)
        if token and any(pair):
            problems.append(
                "SHOPIFY_ACCESS_TOKEN is set beside SHOPIFY_CLIENT_ID or SHOPIFY_CLIENT_SECRET. "
                "Keep either the token or the other two."
            )
        elif not token and not all(pair):
            problems.append(
                "SHOPIFY_CLIENT_ID and SHOPIFY_CLIENT_SECRET must both be set. Copy them from your "
                "app's Settings in Shopify's Dev Dashboard. For an older app with a permanent "
                "token, set SHOPIFY_ACCESS_TOKEN instead."
            )
        elif not re.fullmatch(r"[!-~]*", token):
            problems.append(
                "SHOPIFY_ACCESS_TOKEN holds a character that no token has. Copy it again."
            )
        version = self.shopify_api_version
        if not re.fullmatch(r"20\d\d-(01|04|07|10)", version) or version < OLDEST_VERSION:
            problems.append(
                f"SHOPIFY_API_VERSION must be a version from {OLDEST_VERSION} on, such as 2026-10. "
                "Leave it out to use the one that Baton is tested with."
            )
        return problems
