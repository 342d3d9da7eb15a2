"""The quick parts of `python -m benchmarks.upgrade`. The run itself needs the git history."""

import pytest

from baton.errors import SetupError
from benchmarks.upgrade.__main__ import plan_for, report
from benchmarks.upgrade.parts import FEWEST, cast
from benchmarks.upgrade.release import export
from benchmarks.upgrade.run import Outcome
from benchmarks.upgrade.waiting import WAITS
from bot.lab.chaos.checks import judge
from bot.lab.chaos.records import Records
from bot.lab.chaos.run import RunResult

PLAN = plan_for(FEWEST, seed=1)


def outcome(crossed, crashes=()):
    records = Records([], PLAN.daily_cap, PLAN.timers, until=0, crashes=list(crashes))
    return Outcome(RunResult(records, judge(records), [], seconds=1), crossed)


def test_the_smallest_run_leaves_every_kind_of_work_waiting_until_after_the_upgrade():
    left = {part.wait.name for part, _ in cast(PLAN) if part.moment == "afterwards"}

    assert left == {wait.name for wait in WAITS}


def test_a_run_fails_if_a_kind_of_work_never_crossed_or_a_promise_broke(capsys):
    assert report(PLAN, outcome({"Timers": 3}))
    assert not report(PLAN, outcome({"Timers": 3}, ["old-web-1 ended by itself"]))
    assert not report(PLAN, outcome({"Timers": 3, "Unsent messages": 0}))
    assert "none of these crossed: Unsent messages." in capsys.readouterr().out


def test_a_release_that_the_clone_lacks_is_refused_with_the_fix(tmp_path):
    with pytest.raises(SetupError, match="git fetch --unshallow"):
        export("no-such-release", tmp_path)
