"""The manual says what the code does."""

import re
import tomllib
from pathlib import Path

from baton.wording import Wording
from bot.settings import Config, Settings

ROOT = Path(__file__).parents[2]
CONFIGURATION = (ROOT / "docs" / "configuration.md").read_text()


def test_every_variable_is_in_the_manual():
    assert [
        name for name in Settings.model_fields if f"`{name.upper()}`" not in CONFIGURATION
    ] == []


def test_the_manuals_defaults_are_the_defaults_and_its_examples_load():
    defaults, *examples = (
        Config.model_validate(tomllib.loads(block))
        for block in re.findall(r"```toml\n(.*?)```", CONFIGURATION, re.DOTALL)
    )
    assert defaults == Config()
    for example in examples:
        assert (example.policy.version, Wording(example.wording, example.translations).version) != (
            defaults.policy.version,
            Wording().version,
        )


def test_each_example_for_the_desk_loads_and_changes_something():
    examples = re.findall(r"```toml\n(.*?)```", (ROOT / "docs" / "desk.md").read_text(), re.DOTALL)
    assert len(examples) > 3
    assert Config() not in [Config.model_validate(tomllib.loads(block)) for block in examples]


def test_every_link_and_path_in_the_manual_leads_somewhere():
    broken = []
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        text = page.read_text()
        links = [page.parent / target for target in re.findall(r"\]\((?!http)([^)#]+)", text)]
        paths = re.findall(r"`((?:bot|handover|graph|tools|baton|scripts)/[\w/.]+)`", text)
        tests = re.findall(r"`(\w+/test_\w+\.py)`", text)
        targets = [*links, *(ROOT / p for p in paths), *(ROOT / "tests" / t for t in tests)]
        broken += [f"{page.name}: {target}" for target in targets if not target.exists()]
    assert broken == []
