"""The variables and baton.toml, read as far as they can be, so that the other checks still run."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from baton.errors import SetupError
from baton.plugins import Action
from baton.threads import in_daemon_thread
from bot.app.validation import check_kinds, check_routes, problems_of
from bot.config.baton_toml import CONFIG_FILE, Config, WrongTables
from bot.config.findings import Findings, failure, ok, warning
from bot.config.settings import Settings
from bot.config.unknown_variables import ENV_FILE, read_env_file, unread_variables, variables_in
from bot.platforms.registry import DEFAULT, PLATFORMS, one_of, turned_on
from tools.mcp.requests import McpTool
from tools.plugins.loading import defines


async def check_variables(settings: Settings, wrong: dict[str, str]) -> Findings:
    problems = [*unread_variables(Settings.variables()), *wrong.values()]
    in_file = variables_in(read_env_file())
    unfilled = [
        each
        for each in PLATFORMS
        if each.main_variable in in_file and not getattr(settings, each.main_variable.lower())
    ]
    if turned_on(settings) or DEFAULT in unfilled:
        problems += problems_of(settings, "run")
    elif unfilled:
        blank = unfilled[0]
        problems += [
            f"{blank.main_variable} is blank. Fill in .env, as docs/start/{blank.name}.md says."
        ]
    else:
        titles = one_of(*(each.title for each in PLATFORMS))
        problems += [f"Nothing is set for {titles}. Run `baton init`."]
    for problem in problems:
        yield failure(problem)
    if not problems:
        yield ok("Every variable is known, and none is missing.")
        for blank in unfilled:
            name = blank.main_variable
            yield warning(f"{name} is blank, so {blank.title} is off. Fill it in, or remove it.")
    if ENV_FILE.is_file() and ENV_FILE.stat().st_mode & 0o004:
        yield warning("Every user of this machine can read .env. Run `chmod 600 .env`.")


@dataclass
class PartialConfig:
    """The tables of baton.toml that load, as `check` finds them."""

    config: Config = field(default_factory=Config)
    unread: set[str] = field(default_factory=lambda: set(Config.model_fields))

    async def check(self, settings: Settings) -> Findings:
        path, faulty, problems = settings.baton_config, set[str](), list[str]()
        while True:
            try:
                self.config = await in_daemon_thread(partial(Config.load, path, without=faulty))
                self.unread = faulty
                break
            except SetupError as fault:
                # Later ones may only follow from a table that was left out.
                problems = problems or str(fault).splitlines()
                if not isinstance(fault, WrongTables) or fault.tables <= faulty:
                    break
                faulty |= fault.tables
        checks: list[Callable[[], object]] = [partial(check_routes, settings, self.config)]
        # Routes and wording may name the kinds of request in these tables.
        if not self.unread & {"plugins", "topics", "mcp"}:
            checks += [self.config.say, partial(check_kinds, settings, self.config)]
        for further in checks:
            try:
                further()
            except SetupError as fault:
                problems.append(str(fault))
        for problem in problems:
            yield failure(problem)
        if not problems:
            path = path or CONFIG_FILE
            yield ok(f"{path} loads." if path.exists() else f"There is no {path}: defaults apply.")


async def check_policy(settings: Settings, config: Config) -> Findings:
    for doubt in config.policy.warnings:
        yield warning(doubt)
    if config.desk.shadow:
        yield ok("The policy loads. In shadow mode, the bot only drafts.")
    elif settings.baton_auto_approve:
        caps = ", ".join(f"{cap} {code}" for code, cap in config.policy.daily_cap.items())
        yield ok(f"The policy loads, and may pay {caps or 'nothing'} a day without staff.")
    elif settings.baton_auto_approve is None and settings.baton_orders == "demo":
        yield ok("The policy loads, and acts without staff in the sample shop alone.")
    else:
        yield ok("The policy loads. Staff approve every change, until BATON_AUTO_APPROVE=true.")


async def check_plugins(config: Config) -> Findings:
    for name, plugin in config.plugins.requests.items():
        if issubclass(plugin, McpTool):
            continue
        # An action's steps are known only once it has its parameters.
        is_one_write = issubclass(plugin, Action) and not defines(plugin, "steps")
        if is_one_write and not defines(plugin, "look_up"):
            yield warning(
                f"{name} has no look_up, so whenever its outcome is in doubt staff must find out "
                f"by hand. Give {plugin.__name__} one."
            )
        else:
            yield ok(f"{name} loads.")
    if backend := config.plugins.backend:
        yield ok(f"The back end {backend.__name__} loads.")
