"""A mistake in a plugin stops the start, with its fix."""

import re
import sys

import pytest

import baton
from baton.errors import SetupError
from bot.config.baton_toml import Config
from tests.tools.plugins.conftest import EXAMPLES

TRIALS = (EXAMPLES / "trials" / "trials.py").read_text().replace("import billing\n", "")
MANUAL = (EXAMPLES.parent / "docs/guides/own-actions.md").read_text()


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])

    def load(source, line='extend = "mine:ExtendTrial"'):
        (tmp_path / "mine.py").write_text(source, encoding="utf-8-sig", newline="\r\n")
        (tmp_path / "baton.toml").write_text(f"[plugins.actions]\n{line}")
        return Config.load(tmp_path / "baton.toml")

    yield load
    sys.modules.pop("mine", None)


def test_a_plugin_is_found_beside_baton_toml(load):
    assert load(TRIALS).say().intent("extend") == "Extend a trial"


@pytest.mark.parametrize(
    ("right", "wrong", "told"),
    [
        ("import baton", "import baton, nowhere", "ModuleNotFoundError at mine.py:3"),
        ("(baton.Action)", "", "not a subclass of baton.Action"),
        ('"""Extend a trial"""', "", "docstring"),
        ("async def execute", "async def exec", "needs an execute method"),
        ("    async def look_up", "    def look_up(self): ...\n    async def x", "async def"),
        ("a {days}-day extension of", "a {day}-day extension of", "{day}, which is none"),
        ("days: int", "days: list[int]", "a type that a customer cannot give"),
        (', description="How many more days would you like?"', "", "has no question"),
        ("    when_done", '    currency = "USD"\n    when_done', "amount: Decimal"),
    ],
)
def test_a_mistake_in_the_code_is_named(load, right, wrong, told):
    with pytest.raises(SetupError, match=re.escape(told)):
        load(TRIALS.replace(right, wrong))


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ('refund = "mine:ExtendTrial"', "uses this name"),
        ('Extend = "mine:ExtendTrial"', "small letters"),
        ('extend = "mien:ExtendTrial"', "with module.py in"),
    ],
)
def test_a_mistake_in_baton_toml_is_named(load, line, told):
    with pytest.raises(SetupError, match=told):
        load(TRIALS, line)


def test_the_manual_shows_the_tested_example_and_every_public_name():
    for name in ("trials.py", "billing.py", "baton.toml"):
        assert (EXAMPLES / "trials" / name).read_text() in MANUAL
    assert set(re.findall(r"\bbaton\.([A-Z]\w+)", MANUAL)) == set(baton.__all__)
