"""`baton chaos` as its user meets it."""

import os
import signal
import subprocess
import sys
import tempfile

import pytest
from typer.testing import CliRunner

from bot.cli import app


@pytest.fixture
def chaos(folder, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setattr("bot.lab.chaos.command.set_up_logs", lambda *_, **__: None)
    return lambda *arguments: CliRunner().invoke(app, ["chaos", *arguments])


def is_running(group):
    try:
        os.killpg(group, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.mark.timeout(120)
def test_it_ignores_the_users_settings_and_ctrl_c_leaves_nothing_behind(tmp_path, folder):
    (tmp_path / ".env").write_text("PORT=not a number\n")
    (tmp_path / "baton.toml").write_text("not TOML")
    own = {"REDIS_URL": f"unix://{tmp_path}/own.sock", "BATON_CONFIG": str(tmp_path / "baton.toml")}
    with subprocess.Popen(
        [sys.executable, "-m", "bot", "chaos", "--workers", "1", "--platform", "api"],
        cwd=tmp_path,
        env=os.environ | own | {"TMPDIR": str(folder)},
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as command:
        try:
            assert any(line.startswith("Playing") for line in command.stdout)
            command.send_signal(signal.SIGINT)  # to it alone, so that it must stop the others
            said = command.communicate()[0]
            assert not is_running(command.pid)
        finally:
            if is_running(command.pid):
                os.killpg(command.pid, signal.SIGKILL)

    assert (command.returncode, said.strip()) == (
        130,
        "Stopped before the end, so nothing was checked.",
    )
    assert list(folder.iterdir()) == []
    assert sorted(path.name for path in tmp_path.iterdir()) == [".env", "baton.toml"]


def test_the_search_saver_without_its_modules_names_the_fix(chaos, folder):
    result = chaos("--checkpointer", "search")

    assert result.exit_code == 2
    assert "JSON and Search are not loaded" in result.stderr
    assert "--redis-module" in result.stderr
    assert list(folder.iterdir()) == []


def test_a_file_that_is_no_module_gets_rediss_own_reason(chaos, tmp_path):
    (tmp_path / "wrong.so").write_text("not a library")

    result = chaos("--redis-module", str(tmp_path / "wrong.so"))

    assert result.exit_code == 2
    assert "redis did not start" in result.stderr
    assert "wrong.so" in result.stderr


def test_an_unknown_fault_is_answered_with_those_that_exist(chaos):
    result = chaos("--fault", "flood")

    assert result.exit_code == 2
    assert "no fault 'flood'" in result.stderr
    assert "redis-killed" in result.stderr


def test_a_story_that_the_only_platform_cannot_have_names_the_fix(chaos):
    result = chaos("--platform", "api", "--story", "staff_step_in")

    assert result.exit_code == 2
    assert "--platform slack" in result.stderr
