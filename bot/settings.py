"""Secrets and addresses come from the environment or .env, and the rest from baton.toml."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from baton.errors import SetupError
from bot.runtime.worker import WorkerOptions
from bot.setup_checks import Role, channel_fault, problems_of
from graph.checkpoints.choice import SaverName
from graph.conversation.agents.monitor import Budget
from graph.llm.model import ModelOptions
from graph.understanding.options import UnderstandingOptions
from handover.options import DeskTables, TeamOptions
from handover.reports.options import ReportOptions
from tools.dependency import CallOptions
from tools.orders.shopify_settings import ShopifySettings
from tools.orders.stripe_settings import StripeSettings
from tools.plugins.options import PluginOptions
from tools.policy import Policy


class Settings(BaseSettings, ShopifySettings, StripeSettings):
    model_config = SettingsConfigDict(
        env_file=".env", env_file_encoding="utf-8-sig", env_ignore_empty=True, extra="ignore"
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
    baton_api_token: SecretStr = SecretStr("")
    baton_api_staff_token: SecretStr = SecretStr("")
    baton_support_channels: Annotated[tuple[str, ...], NoDecode] = ()
    baton_staff_channel: str = ""
    baton_orders: str | None = None
    baton_orders_token: SecretStr = SecretStr("")
    baton_auto_approve: bool | None = None
    baton_knowledge: Path | None = None
    llm_model: str | None = None
    llm_intent_model: str | None = None
    baton_model_dir: Path | None = None
    baton_config: Path | None = None
    baton_data_dir: Path = Path(".baton")
    baton_allow_volatile_redis: bool = False
    baton_checkpointer: SaverName | None = None
    baton_rate_limit: int = Field(30, gt=0)
    baton_host: str = "0.0.0.0"
    redis_url: SecretStr = SecretStr("")
    port: int = Field(3000, ge=0, le=65535)

    @classmethod
    def load(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            problems = [f"{str(e['loc'][0]).upper()}: {_cause(e['msg'])}" for e in error.errors()]
            raise SetupError("\n".join(problems)) from None
        except UnicodeDecodeError:
            raise SetupError(".env is not UTF-8 text. Save it again as UTF-8.") from None

    @field_validator("baton_support_channels", "teams_tenant_ids", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("slack_api_url")
    @classmethod
    def _web_address(cls, url: str) -> str:
        if not url.startswith(("http://", "https://")):
            raise ValueError("Give a full address, such as https://slack.com/api/")
        return url.rstrip("/") + "/"

    @field_validator("teams_login_url", "teams_openid_url")
    @classmethod
    def _microsofts_address(cls, url: str) -> str:
        if not url.startswith(("http://", "https://")):
            raise ValueError("Give a full address, starting with https://")
        return url.rstrip("/")

    @field_validator("baton_orders")
    @classmethod
    def _known_back_end(cls, orders: str | None) -> str | None:
        is_named = orders in (None, "demo", "shopify", "stripe")
        if not is_named and not re.match(r"https?://[^/\s]+", orders or ""):
            raise ValueError(
                "Use shopify, stripe, demo for the sample shop, or your order API's address, "
                "such as https://shop.example.com/api"
            )
        return orders

    @field_validator("redis_url")
    @classmethod
    def _redis_address(cls, url: SecretStr) -> SecretStr:
        if url and not url.get_secret_value().startswith(("redis://", "rediss://", "unix://")):
            raise ValueError("Give a full address, such as redis://localhost:6379")
        return url

    @property
    def has_slack(self) -> bool:
        """Slack is also what is asked for when nothing at all is set."""
        return bool(self.slack_bot_token) or not (self.has_teams or self.has_api)

    @property
    def has_teams(self) -> bool:
        return bool(self.teams_client_id or self.teams_client_secret or self.teams_tenant_ids)

    @property
    def has_api(self) -> bool:
        return bool(self.baton_api_token or self.baton_api_staff_token)

    @property
    def has_real_shop(self) -> bool:
        return self.baton_orders not in (None, "demo")

    @property
    def auto_approve(self) -> bool:
        return (
            not self.has_real_shop if self.baton_auto_approve is None else self.baton_auto_approve
        )

    def for_demo(self) -> Self:
        """The demo has its own data, and never touches a Redis that is set up for real work."""
        own = {"baton_data_dir": self.baton_data_dir / "demo", "redis_url": SecretStr("")}
        return self.model_copy(update=own)

    def check_for(self, role: Role) -> None:
        """Name everything that is missing or wrong, in one message."""
        if problems := list(problems_of(self, role)):
            raise SetupError("\n".join(problems))


class Config(DeskTables):
    """baton.toml. Each package owns the model of its own table."""

    policy: Policy = Policy()
    plugins: PluginOptions = PluginOptions()
    report: ReportOptions = ReportOptions()
    budget: Budget = Budget()
    shop: CallOptions = CallOptions()
    llm: ModelOptions = ModelOptions()
    worker: WorkerOptions = WorkerOptions()
    understanding: UnderstandingOptions = UnderstandingOptions()
    wording: dict[str, dict[str, str]] = Field(default_factory=dict)
    translations: dict[str, dict[str, dict[str, str]]] = Field(default_factory=dict)

    @classmethod
    def load(cls, named: Path | None) -> Self:
        path = named or Path("baton.toml")
        if named is None and not path.exists():
            return cls()
        try:
            tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            return cls.model_validate(tables, context={"folder": path.parent})
        except OSError as error:
            raise SetupError(
                f"Cannot read {path} ({error.strerror}). Check BATON_CONFIG."
            ) from None
        except UnicodeDecodeError:
            raise SetupError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
        except tomllib.TOMLDecodeError as error:
            raise SetupError(f"{path} is not valid TOML: {error}.") from None
        except ValidationError as error:
            problems = [
                f"{path}: {'.'.join(map(str, e['loc']))}: {_cause(e['msg'])}"
                for e in error.errors()
            ]
            raise SetupError("\n".join(problems)) from None

    def team(self, *, has_shop: bool) -> TeamOptions:
        tables = {name: getattr(self, name) for name in DeskTables.model_fields}
        return TeamOptions(**tables, has_shop=has_shop)

    def check_routes(self, settings: Settings) -> None:
        for route in self.routes:
            if fault := channel_fault(settings, route.channel):
                raise SetupError(f'baton.toml: routes: "{route.channel}" {fault}')
            if route.channel in settings.baton_support_channels:
                raise SetupError(
                    f"baton.toml: routes: {route.channel} is a support channel, so customers "
                    "would be staff. Route cards to a private channel."
                )
            if unknown := set(route.support_channel) - set(settings.baton_support_channels):
                raise SetupError(
                    f"baton.toml: routes: {min(unknown)} is not in BATON_SUPPORT_CHANNELS, so "
                    "its route would never match. Add it there, or correct it."
                )


def _cause(message: str) -> str:
    unknown = "There is no such setting. docs/configuration.md lists them"
    return message.removeprefix("Value error, ").replace("Extra inputs are not permitted", unknown)
