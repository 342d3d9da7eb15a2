"""The manual says what the code does."""

import re
import tomllib
from collections import Counter
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import get_args
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt
from typer.main import get_command

from baton.model import Options
from baton.wording import Wording
from bot.cli import app
from bot.config.baton_toml import Config
from bot.config.settings import Settings
from bot.demo.desks.shop import NOOR, PRIYA, SAM
from scripts import draw_graphs

ROOT = Path(__file__).parents[1]
CONFIGURATION = (ROOT / "docs/reference/configuration.md").read_text()
BLOCKS = re.findall(r"```toml\n(.*?)```", CONFIGURATION, re.DOTALL)
PAGES = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]


def rows_under(heading):
    """The first table's rows, each as the names in its first cell and the text of its last."""
    table = re.search(r"(?m)(^\|.*\n)+", CONFIGURATION.partition(f"# {heading}\n")[2])[0]
    rows = [line.split("|")[1:-1] for line in table.splitlines()[2:]]
    return [(name, row[-1].strip()) for row in rows for name in re.findall("`(.+?)`", row[0])]


def fields_of(kind, under=""):
    if isinstance(kind, type) and issubclass(kind, Options):
        for name, field in kind.model_fields.items():
            yield under + name, field
            yield from fields_of(field.annotation, f"{under}{name}.")
    for inner in get_args(kind):
        yield from fields_of(inner, under)


def commands_of(command, name):
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands_of(inner, f"{name} {word}")
    if not hasattr(command, "commands"):
        yield name, {flag for each in command.params for flag in each.opts + each.secondary_opts}


@cache
def tokens_of(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text())


def anchors_of(page):
    """As GitHub makes them from the headings, with a number after each one that is repeated."""
    seen = Counter()
    for opening, heading in pairwise(tokens_of(page)):
        if opening.type == "heading_open":
            words = "".join(part.content for part in heading.children).lower()
            anchor = re.sub(r"[^\w -]", "", words).replace(" ", "-")
            yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
            seen[anchor] += 1


def broken_links(page):
    parts = (part for token in tokens_of(page) for part in token.children or ())
    for link in filter(None, (part.attrGet("href") or part.attrGet("src") for part in parts)):
        url = urlsplit(unquote(link))
        if url.scheme:
            continue
        target = (page.parent / url.path).resolve() if url.path else page
        if not target.exists() or (url.fragment and url.fragment not in anchors_of(target)):
            yield link


def test_the_manual_lists_just_the_variables_that_exist_with_their_defaults():
    listed = rows_under("Environment")
    assert sorted(name for name, _ in listed) == sorted(Settings.variables())
    for name, said in listed:
        default = Settings.model_fields[name.lower()].default
        if default or default is False:
            assert said == f"`{'false' if default is False else default}`".replace(
                "True", "true"
            ), name
        else:
            assert "`" not in said.replace("`run`", ""), name


def test_the_manual_lists_just_the_keys_of_baton_toml_that_exist_with_their_defaults():
    defaults = tomllib.loads(BLOCKS[0])
    assert Config.model_validate(defaults) == Config()

    shown = {*defaults, *(f"{table}.{key}" for table in defaults for key in defaults[table])}
    listed = {
        name.replace("*", action): said
        for name, said in rows_under("Keys with no default, and keys of lists")
        for action in Config().policy.tables
    }
    fields = dict(fields_of(Config))
    assert fields.keys() - shown == listed.keys()
    for name, said in listed.items():
        default = fields[name].get_default(call_default_factory=True)
        if fields[name].is_required():
            assert said == "Required", name
        elif default not in Config().policy.tables.values():
            is_set = default and not isinstance(default, Options)
            assert said == (f"`{default}`" if is_set else "Unset"), name


def test_the_manual_lists_just_the_commands_and_flags_that_exist():
    commands = dict(commands_of(get_command(app), "baton"))
    listed = set()
    for usage, _ in rows_under("Commands"):
        [name] = [name for name in commands if f"{usage} ".startswith(f"{name} ")]
        assert set(re.findall(r"--[\w-]+", usage)) <= commands[name], usage
        listed.add(name)
    assert listed == commands.keys()
    assert {flag for flag, _ in rows_under("baton init")} == commands["baton init"] - {"--yes"}


def test_no_page_names_a_variable_that_does_not_exist():
    pages = "".join(page.read_text() for page in PAGES)
    named = set(re.findall(r"\b(?:BATON|SLACK|TEAMS|SHOPIFY|JIRA|LINEAR)_[A-Z_]*[A-Z]\b", pages))
    assert named - set(Settings.variables()) == set()


def test_the_manuals_examples_load_and_change_something():
    examples = [Config.model_validate(tomllib.loads(block)) for block in BLOCKS[1:]]
    assert examples
    for example in examples:
        assert (example.policy, example.say().version) != (Config().policy, Wording().version)


@pytest.mark.parametrize("page", ["guides/desk.md", "desks/accounts.md", "desks/internal-desks.md"])
def test_each_example_for_the_desk_loads_and_changes_something(page):
    examples = re.findall(r"```toml\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert len(examples) >= 3
    assert Config() not in [Config.model_validate(tomllib.loads(block)) for block in examples]


def test_every_link_in_the_manual_and_the_changelog_leads_to_its_page_and_heading():
    pages = [*PAGES, ROOT / "CHANGELOG.md"]
    assert [f"{page.name}: {link}" for page in pages for link in broken_links(page)] == []


def test_a_link_to_a_missing_page_or_heading_is_noticed(tmp_path):
    (tmp_path / "other.md").write_text("# Run `baton.toml`, now\n## A\n## A\n```\n# Code\n```\n")
    sound = ["#top", "other.md#run-batontoml-now", "other.md#a-1", "https://example.com/#x"]
    broken = ["#a", "other.md#top", "other.md#a-2", "other.md#code", "gone.md"]
    page = tmp_path / "page.md"
    page.write_text("# Top\n" + "".join(f"[link]({link}) " for link in sound + broken))
    assert list(broken_links(page)) == broken


def test_every_path_in_the_manual_exists():
    missing = []
    for page in PAGES:
        text = page.read_text()
        paths = re.findall(r"`((?:bot|handover|graph|tools|baton|scripts|tests)/[\w/.]+)`", text)
        tests = re.findall(r"`(?!tests/)(\w+/test_\w+\.py)`", text)
        targets = [*(ROOT / p for p in paths), *(ROOT / "tests" / t for t in tests)]
        missing += [f"{page.name}: {target}" for target in targets if not target.exists()]
    assert missing == []


def test_the_index_leads_to_every_page():
    listed = set(re.findall(r"\]\((\w[\w/-]+\.md)", (ROOT / "docs" / "README.md").read_text()))
    assert listed | {"README.md"} == {str(page.relative_to(ROOT / "docs")) for page in PAGES[1:]}


def test_the_pictures_of_the_graphs_are_drawn_from_them():
    page = draw_graphs.PAGE.read_text()
    assert draw_graphs.redrawn(page) == page


def test_each_example_for_mcp_makes_its_request():
    examples = re.findall(
        r"```toml\n(.*?)```", (ROOT / "docs/guides/mcp.md").read_text(), re.DOTALL
    )
    made = [[*Config.model_validate(tomllib.loads(block)).plugins.requests] for block in examples]
    assert made == [["office_time"], ["add_seats"]]


def test_the_guides_name_the_demos_staff_by_the_addresses_that_they_have_there():
    addresses = {member.email.partition("@")[0]: member.email for member in (SAM, PRIYA, NOOR)}
    pages = [*ROOT.glob("docs/desks/*.md"), *ROOT.glob("docs/guides/*.md")]
    named = {m for page in pages for m in re.findall(r'"((\w+)@[\w.]+)"', page.read_text())}
    of_staff = {address for address, name in named if name in addresses}
    assert of_staff
    assert of_staff <= set(addresses.values())
