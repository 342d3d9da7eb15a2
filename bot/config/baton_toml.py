"""baton.toml: policy, hours, wording and all else that is neither a secret nor an address."""

import re
import tomllib
import unicodedata
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Self

from dotenv import load_dotenv
from pydantic import (
    AfterValidator,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from baton.errors import SetupError
from baton.model import Options
from baton.orders import Backend
from baton.plugins import Action, Lookup
from baton.wording import Wording
from bot.config.settings import Settings
from bot.config.spreadsheets import CsvFiles, read_accounts, read_managers
from bot.config.unknown_keys import explain
from graph.conversation.budget import Budget
from graph.llm.options import ModelOptions
from graph.requests.own.fields import Fields
from graph.requests.registry import Registry, built_in
from graph.requests.topic import Topic, TopicOptions
from graph.understanding.options import UnderstandingOptions
from handover.model.accounts import AccountIndex
from handover.model.options import DeskTables, FormField, TeamOptions
from handover.reports.options import ReportOptions
from tools.actions.policy import Policy
from tools.calls.dependency import CallOptions
from tools.mcp.options import ServerOptions
from tools.mcp.requests import McpTool, plugin_for
from tools.mcp.server import McpServer
from tools.plugins.loading import load
from tools.plugins.options import PluginName, PluginOptions
from tools.trackers.tracker import TRACKER

CONFIG_FILE = Path("baton.toml")


class WrongTables(SetupError):
    def __init__(self, message: str, tables: set[str]) -> None:
        super().__init__(message)
        self.tables = tables


def _not_built_in(name: str) -> str:
    if name in built_in():
        raise ValueError(f"Baton uses this name itself. Choose a name other than {name}")
    return name


class WorkerOptions(Options):
    conversations: int = Field(256, gt=0)  # at once, in one worker
    # Another worker takes over from one that has been silent for this long.
    lease_seconds: float = Field(8, gt=0)


class TrackerOptions(CallOptions):
    timeout_seconds: float = Field(10, gt=0)
    settle_seconds: float = Field(60, gt=0)
    poll_seconds: float = Field(60, gt=0)


class Config(DeskTables):
    """Each package owns the model of its own table."""

    policy: Policy = Policy()
    plugins: PluginOptions = PluginOptions()
    topics: dict[Annotated[PluginName, AfterValidator(_not_built_in)], TopicOptions] = Field(
        default_factory=dict
    )
    mcp: dict[PluginName, ServerOptions] = Field(default_factory=dict)
    tracker: TrackerOptions = TrackerOptions()
    csv: CsvFiles = CsvFiles()
    report: ReportOptions = ReportOptions()
    budget: Budget = Budget()
    shop: CallOptions = CallOptions()
    llm: ModelOptions = ModelOptions()
    worker: WorkerOptions = WorkerOptions()
    understanding: UnderstandingOptions = UnderstandingOptions()
    wording: dict[str, dict[str, str]] = Field(default_factory=dict)
    translations: dict[str, dict[str, dict[str, str]]] = Field(default_factory=dict)

    @field_validator("plugins")
    @classmethod
    def _take_no_built_in_name(cls, plugins: PluginOptions) -> PluginOptions:
        for name in plugins.requests:
            _not_built_in(name)
        return plugins

    @field_validator("understanding")
    @classmethod
    def _teaches_built_in_kinds(cls, options: UnderstandingOptions) -> UnderstandingOptions:
        for name in (name for name in options.examples if name not in built_in()):
            near = get_close_matches(name, built_in(), n=1)
            fix = f"Did you mean {near[0]}?" if near else f"Use one of {', '.join(built_in())}."
            raise ValueError(
                f"examples.{name} is not a built-in intent. {fix} "
                "A topic or a plugin has examples of its own."
            )
        return options

    @field_validator("topics")
    @classmethod
    def _are_named_apart(
        cls, topics: dict[str, TopicOptions], info: ValidationInfo
    ) -> dict[str, TopicOptions]:
        plugins = info.data.get("plugins") or PluginOptions()
        if shared := topics.keys() & plugins.requests.keys():
            raise ValueError(f"{min(shared)} names both a topic and a plugin. Rename one")
        return topics

    @model_validator(mode="after")
    def _with_mcp_tools(self, info: ValidationInfo) -> Self:
        """From here on, each is a plugin like any other."""
        folder, plugins = (info.context or {}).get("folder", Path()), self.plugins
        if self.mcp:
            load_dotenv(".env", encoding="utf-8-sig")  # the servers' secrets lie beside Baton's
        taken = {*built_in(), *self.topics, *plugins.requests}
        for server_name, options in self.mcp.items():
            if server_name in self.plugins.requests:
                raise ValueError(f"mcp.{server_name}: a plugin has this name too. Rename one")
            server = McpServer(server_name, options, folder)
            for name, tool in options.tools.items():
                try:
                    if name in taken:
                        raise ValueError("Another kind of request has this name. Rename one")
                    taken.add(name)
                    kind, base = ("lookups", Lookup) if tool.reads_only else ("actions", Action)
                    made = {name: load(plugin_for(server, name), base, folder)}
                except ValueError as fault:
                    raise ValueError(f"mcp.{server_name}.tools.{name}: {fault}") from None
                plugins = plugins.model_copy(update={kind: getattr(plugins, kind) | made})
        object.__setattr__(self, "plugins", plugins)
        return self

    @property
    def mcp_servers(self) -> list[McpServer]:
        plugins: list[type] = [*self.plugins.requests.values()]
        return [*dict.fromkeys(each.mcp_server for each in plugins if issubclass(each, McpTool))]

    def has_shop(self, settings: Settings) -> bool:
        return bool(settings.baton_orders or self.plugins.backend)

    def system_of(self, request: str) -> str:
        """The name of its breaker. The tools of one MCP server share theirs."""
        return next((name for name, each in self.mcp.items() if request in each.tools), request)

    def call_options(self, system: str) -> CallOptions:
        if server := self.mcp.get(system):
            seconds = server.timeout_seconds
            own = {"timeout_seconds": seconds, "settle_seconds": seconds + self.shop.settle_seconds}
            return self.shop.model_copy(update=own)
        return self.tracker if system == TRACKER else self.shop

    @classmethod
    def load(cls, named: Path | None, *, without: Collection[str] = ()) -> Self:
        path = named or CONFIG_FILE
        if named is None and not path.exists():
            return cls()
        try:
            tables = tomllib.loads(text := path.read_text(encoding="utf-8-sig"))
            wanted = {name: table for name, table in tables.items() if name not in without}
            config = cls.model_validate(wanted, context={"folder": path.parent})
            return config._with_csv_files(path.parent)
        except OSError as error:
            raise SetupError(
                f"Cannot read {path} ({error.strerror}). Check BATON_CONFIG."
            ) from None
        except UnicodeDecodeError:
            raise SetupError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
        except tomllib.TOMLDecodeError as error:
            raise SetupError(f"{path} is not valid TOML: {error}.{_pasted(text, error)}") from None
        except ValidationError as error:
            raise WrongTables(
                "\n".join(f"{path}: {explain(each, cls)}" for each in error.errors()),
                {str(each["loc"][0]) for each in error.errors() if each["loc"]},
            ) from None

    def _with_csv_files(self, folder: Path) -> Self:
        """What baton.toml itself says of an account or a person comes first."""
        files, approvals = self.csv, self.approvals
        accounts = (
            read_accounts(folder / files.accounts) if files.accounts else {}
        ) | self.accounts
        try:
            AccountIndex(accounts)
        except ValueError as clash:
            raise SetupError(f"{files.accounts}: {clash}.") from None
        if files.managers:
            managers = read_managers(folder / files.managers) | approvals.managers
            approvals = approvals.model_copy(update={"managers": managers})
        return self.model_copy(update={"accounts": accounts, "approvals": approvals})

    @property
    def own_examples(self) -> dict[str, list[str]]:
        topics = {name: list(topic.examples) for name, topic in self.topics.items()}
        return self.plugins.examples | topics

    @property
    def staff_channels(self) -> dict[str, str]:
        """Those that routes and topics name, each with the table that does."""
        topics = {t.channel: f"topics.{name}" for name, t in self.topics.items() if t.channel}
        return topics | {route.channel: "routes" for route in self.routes}

    def say(self) -> Wording:
        topics = (Topic(name, options) for name, options in self.topics.items())
        sentences = dict(pair for topic in topics for pair in topic.sentences())
        return Wording(self.wording, self.translations, self.plugins.sentences | sentences)

    def team(
        self,
        shop: Backend | None,
        *,
        details_in_channels: bool,
        has_tracker: bool = False,
        sends_webhooks: bool = False,
    ) -> TeamOptions:
        tables = {name: getattr(self, name) for name in DeskTables.model_fields}
        return TeamOptions(
            **tables,
            intents=(*Registry(shop.can if shop else None), *self.own_examples),
            has_shop=shop is not None,
            can_refund=shop is not None and "refund" in shop.can,
            needs_addresses=bool(shop or self.plugins.requests),
            details_in_channels=details_in_channels,
            forms=self._forms(),
            has_tracker=has_tracker,
            sends_webhooks=sends_webhooks,
            runnable=tuple(self.plugins.requests),
            confidential={
                name: topic.channel
                for name, topic in self.topics.items()
                if topic.confidential and topic.channel
            },
            staff_channels=tuple(self.staff_channels),
        )

    def _forms(self) -> dict[str, tuple[FormField, ...]]:
        forms = {
            name: tuple(
                FormField(name=field.name, question=f"{name}.ask_{field.name}", kind="text")
                for field in Topic(name, options).fields
            )
            for name, options in self.topics.items()
        }
        for name, plugin in self.plugins.requests.items():
            fields = Fields.of(plugin)
            forms[name] = tuple(
                FormField(
                    name=kept,
                    question=f"{name}.ask_{declared}",
                    kind=fields.all[kept].form,
                    choices=tuple(map(str, fields.all[kept].choices)),
                    optional=not plugin.model_fields[declared].is_required(),
                )
                for kept, declared in fields.declared.items()
            )
        return forms


def _pasted(text: str, error: tomllib.TOMLDecodeError) -> str:
    """A word processor's spaces and quotes look just like the ones that TOML takes."""
    if where := re.search(r"line (\d+), column (\d+)", str(error)):
        found = text.split("\n")[int(where[1]) - 1][int(where[2]) - 1 :][:1]
        if not found.isascii():
            name = unicodedata.name(found, "special character").lower()
            return f" There is a {name} there. Type it again in a plain text editor."
    return ""
