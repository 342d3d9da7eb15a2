"""Secrets and addresses, from the environment or .env."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlencode

from pydantic import Field, HttpUrl, SecretStr, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from baton.errors import SetupError
from bot.config.knowledge import (
    base_address,
    for_each_source,
    from_home,
    generator_named,
    split_sources,
)
from bot.config.unknown_variables import ENV_FILE, unread_variables
from graph.checkpoints.choice import SaverName
from tools.orders.shopify_settings import ShopifySettings
from tools.orders.stripe_settings import StripeSettings
from tools.trackers.settings import TrackerSettings

Role = Literal["run", "web", "worker"]
# Docket's two, one on which a worker waits for tasks, and one for every other command.
FEWEST_CONNECTIONS = 4
LLM_SETTINGS = ("llm_model", "llm_intent_model")
_WEBHOOK_SECRET = re.compile(r"(whsec_)?([A-Za-z0-9+/]{4}){8,21}([A-Za-z0-9+/]{2,3}={0,2})?")


class Settings(BaseSettings, ShopifySettings, StripeSettings, TrackerSettings):
    model_config = SettingsConfigDict(
        env_file=ENV_FILE,
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        str_strip_whitespace=True,
    )

    slack_bot_token: SecretStr = SecretStr("")
    slack_signing_secret: SecretStr = SecretStr("")
    slack_app_token: SecretStr = SecretStr("")
    slack_api_url: str = "https://slack.com/api/"
    teams_client_id: str = ""
    teams_client_secret: SecretStr = SecretStr("")
    teams_tenant_ids: Annotated[tuple[str, ...], NoDecode] = ()
    teams_login_url: str = "https://login.microsoftonline.com"
    teams_openid_url: str = "https://login.botframework.com/v1/.well-known/openidconfiguration"
    teams_graph_url: str = "https://graph.microsoft.com/v1.0"
    baton_api_token: SecretStr = SecretStr("")
    baton_api_staff_token: SecretStr = SecretStr("")
    baton_support_channels: Annotated[tuple[str, ...], NoDecode] = ()
    baton_staff_channel: str = ""
    baton_orders: str | None = None
    baton_orders_token: SecretStr = SecretStr("")
    baton_auto_approve: bool | None = None
    baton_details_in_channels: bool = False
    baton_webhook_url: SecretStr = SecretStr("")  # such an address often holds a token
    baton_webhook_secret: SecretStr = SecretStr("")
    baton_knowledge: str | None = None
    baton_knowledge_url: Annotated[dict[str, str], NoDecode] = {}
    baton_knowledge_generator: Annotated[dict[str, str], NoDecode] = {}
    baton_knowledge_refresh_minutes: float = Field(60, gt=0, allow_inf_nan=False)
    zendesk_url: str = ""
    zendesk_client_id: str = ""
    zendesk_client_secret: SecretStr = SecretStr("")
    llm_model: str | None = None
    llm_intent_model: str | None = None
    baton_model_dir: Path | None = None
    baton_config: Path | None = None
    baton_data_dir: Path = Path(".baton")
    baton_allow_volatile_redis: bool = False
    baton_checkpointer: SaverName | None = None
    baton_rate_limit: int = Field(30, gt=0)
    baton_host: str = "0.0.0.0"
    # These two come before `redis_url`, whose validator adds them to it.
    baton_redis_connections: int | None = Field(None, ge=FEWEST_CONNECTIONS)
    baton_redis_tls_verify: bool = True
    redis_url: SecretStr = SecretStr("")
    port: int = Field(3000, ge=0, le=65535)

    @classmethod
    def load(cls) -> Self:
        unread = list(unread_variables(cls.variables()))
        settings, wrong = cls.as_far_as_valid()
        if problems := [*unread, *wrong.values()]:
            raise SetupError("\n".join(problems))
        return settings

    @classmethod
    def as_far_as_valid(cls) -> tuple[Self, dict[str, str]]:
        """With its default in place of each wrong value, and what is wrong, by variable."""
        try:
            return cls(), {}
        except ValidationError as error:
            causes = {
                str(e["loc"][0]): e["msg"].removeprefix("Value error, ") for e in error.errors()
            }
        settings = cls(**{name: cls.model_fields[name].default for name in causes})
        return settings, {name.upper(): f"{name.upper()}: {why}" for name, why in causes.items()}

    @classmethod
    def variables(cls) -> list[str]:
        return [name.upper() for name in cls.model_fields]

    @field_validator("baton_support_channels", "teams_tenant_ids", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("teams_tenant_ids")
    @classmethod
    def _lower_case(cls, ids: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(id.lower() for id in ids)

    @field_validator("slack_api_url", "teams_login_url", "teams_openid_url", "teams_graph_url")
    @classmethod
    def _web_address(cls, url: str) -> str:
        if not url.startswith(("http://", "https://")):
            raise ValueError("Give a full address, starting with https://")
        return url.rstrip("/")

    @field_validator("baton_orders")
    @classmethod
    def _known_back_end(cls, orders: str | None) -> str | None:
        return orders and shop_named(orders)

    @field_validator("baton_knowledge", mode="before")
    @classmethod
    def _sources(cls, typed: object) -> str | None:
        return str(typed) if typed and split_sources(str(typed)) else None

    @field_validator("baton_knowledge_url", "baton_knowledge_generator", mode="before")
    @classmethod
    def _of_each_source(cls, typed: object, others: ValidationInfo) -> object:
        if not isinstance(typed, str):
            return typed
        check = base_address if others.field_name == "baton_knowledge_url" else generator_named
        return for_each_source(typed, check, others.data.get("baton_knowledge"))

    @field_validator("baton_model_dir", "baton_config", "baton_data_dir")
    @classmethod
    def _from_home(cls, path: Path | None) -> Path | None:
        return path and from_home(path)

    @field_validator("redis_url")
    @classmethod
    def _redis_address(cls, url: SecretStr, others: ValidationInfo) -> SecretStr:
        """A host's add-on may own the variable, so its options can be given beside it."""
        if not (address := url.get_secret_value()):
            return url
        if not address.startswith(("redis://", "rediss://", "unix://")):
            raise ValueError("Give a full address, such as redis://localhost:6379")
        options = {}
        if connections := others.data.get("baton_redis_connections"):
            options["max_connections"] = connections
        if others.data.get("baton_redis_tls_verify") is False and address.startswith("rediss:"):
            options["ssl_cert_reqs"] = "none"
        if not options:
            return url
        server, _, own = address.partition("?")  # of two values, redis-py takes the first
        return SecretStr(f"{server}?{urlencode(options)}&{own}".removesuffix("&"))

    def without_llm(self) -> Self:
        return self.model_copy(update=dict.fromkeys(LLM_SETTINGS))

    def with_knowledge(self, sources: str | None) -> Self:
        """Those that a command was given, if any, take the place of BATON_KNOWLEDGE."""
        return self.model_copy(update={"baton_knowledge": sources}) if sources else self

    @property
    def has_real_shop(self) -> bool:
        return self.baton_orders not in (None, "demo")

    @property
    def webhook_secrets(self) -> list[str]:
        return self.baton_webhook_secret.get_secret_value().replace(",", " ").split()

    def webhook_problems(self) -> list[str]:
        if not (url := self.baton_webhook_url.get_secret_value()):
            return []
        if not _is_a_web_address(url):
            return ["BATON_WEBHOOK_URL: Give a full address, starting with https://"]
        if self.webhook_secrets and all(map(_WEBHOOK_SECRET.fullmatch, self.webhook_secrets)):
            return []
        return [
            "BATON_WEBHOOK_SECRET must be whsec_ and 24 to 64 random bytes in base64. "
            "Make one with: echo whsec_$(openssl rand -base64 32)"
        ]

    def shop_problems(self) -> list[str]:
        if self.baton_orders == "shopify":
            return self.shopify_problems()
        return self.stripe_problems() if self.baton_orders == "stripe" else []


def _is_a_web_address(url: str) -> bool:
    try:
        return bool(HttpUrl(url))
    except ValidationError:
        return False


def shop_named(typed: str) -> str:
    if typed.lower() in ("demo", "shopify", "stripe"):
        return typed.lower()
    if re.match(r"https?://[^/\s]+", typed):
        return typed
    raise ValueError(
        "Use shopify, stripe, demo for the sample shop, or your order API's address, such as "
        "https://shop.example.com/api"
    )


def how_to_install(extra: str) -> str:
    """Not `pip install baton`: Baton is on no package index, so that could be anyone's package."""
    return (
        f"In Baton's checkout, run `uv sync --inexact --extra {extra}` or "
        f"`pip install '.[{extra}]'`."
    )
