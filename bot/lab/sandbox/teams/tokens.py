"""The tokens that go each way: on activities to the bot, and on its calls to the connector."""

import time
import uuid
from functools import cache

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

from bot.lab.sandbox.errors import PlatformError
from bot.lab.sandbox.model import Json
from bot.lab.sandbox.teams.accounts import HOME_TENANT
from bot.lab.sandbox.teams.settings import TeamsSwitches

BOT_FRAMEWORK = "https://api.botframework.com"
GRAPH = "https://graph.microsoft.com"
LIFETIME = 3600
# The key is new in each process. So is its id, which tells a bot to fetch the keys again.
KEY_ID = uuid.uuid4().hex


@cache
def signing_key() -> rsa.RSAPrivateKey:
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def key_set() -> Json:
    key = RSAAlgorithm.to_jwk(signing_key().public_key(), as_dict=True)
    return {"keys": [{**key, "kid": KEY_ID, "use": "sig", "endorsements": ["msteams"]}]}


def sign(claims: Json) -> str:
    return jwt.encode(claims, signing_key(), "RS256", headers={"kid": KEY_ID})


class TokenIssuer:
    def __init__(self, settings: TeamsSwitches) -> None:
        self._settings = settings
        self._granted: dict[tuple[str, str], float] = {}

    def claims(self, service_url: str) -> Json:
        """What the token on an activity says."""
        now = int(time.time())
        return {
            "serviceurl": service_url,
            "nbf": now,
            "exp": now + LIFETIME,
            "iss": BOT_FRAMEWORK,
            "aud": self._settings.client_id,
        }

    def grant(self, tenant: str, form: Json) -> Json:
        """The client-credentials grant of an app that is registered in one tenant."""
        if form.get("grant_type") != "client_credentials":
            raise PlatformError("unsupported_grant_type")
        if tenant != HOME_TENANT or form.get("client_id") != self._settings.client_id:
            raise PlatformError("unauthorized_client", "AADSTS700016: No such application here.")
        if form.get("client_secret") != self._settings.client_secret:
            raise PlatformError("invalid_client", "AADSTS7000215: Invalid client secret provided.")
        audience = str(form.get("scope")).removesuffix("/.default")
        if audience not in (BOT_FRAMEWORK, GRAPH):
            raise PlatformError("invalid_scope")
        expiry = int(time.time()) + LIFETIME
        claims = {"aud": audience, "appid": form["client_id"], "tid": tenant, "exp": expiry}
        token = sign(claims | {"uti": uuid.uuid4().hex})
        self._granted[audience, f"Bearer {token}"] = expiry
        return {"token_type": "Bearer", "expires_in": LIFETIME - 1, "access_token": token}

    def check(self, authorization: str | None, audience: str = BOT_FRAMEWORK) -> None:
        if self._granted.get((audience, authorization or ""), 0) < time.time():
            raise PlatformError("Unauthorized", "Authorization has been denied for this request.")

    def revoke(self) -> None:
        self._granted.clear()
