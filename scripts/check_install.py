"""Install Baton as its manual says, and take the demo to an approved refund that is paid once.

    python -m scripts.check_install [REQUIREMENT]

Plain pip installs it in a new environment outside the checkout, with no lock and no constraints,
so it gets the newest packages that pyproject.toml allows. Without a requirement, such as a git
URL, it installs a wheel built from the checkout.
"""

import asyncio
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import httpx

from bot.demo.desk import STAFF_CHANNEL, SUPPORT_CHANNEL
from bot.demo.desks.shop import ANA, SAM
from bot.lab.sandbox import Member
from tests.deployment.manual import ROOT
from tests.deployment.wheel import UV
from tests.support.process import BatonProcess
from tests.support.waiting import eventually


def install(folder: Path, requirement: str | Path | None) -> Path:
    def run(*command: str | Path) -> None:
        subprocess.run(command, cwd=folder, check=True)

    if requirement is None:
        run(UV, "--quiet", "build", "--wheel", ROOT, "--out-dir", "dist")
        [requirement] = folder.glob("dist/*.whl")
    run(sys.executable, "-m", "venv", "venv")
    run("venv/bin/pip", "install", "--quiet", "--no-compile", requirement)
    return folder / "venv" / "bin" / "baton"


async def refund(http: httpx.AsyncClient) -> None:
    async def post(path: str, user: Member, **body: str) -> Any:
        return (await http.post(path, json={"user": user.id, **body})).raise_for_status().json()

    async def message_with(words: str, channel: str) -> Any:
        async def found() -> Any:
            threads = (await http.get("workspace")).json()["threads"][channel]
            said = (each for thread in threads for each in (thread["root"], *thread["replies"]))
            return next((each for each in said if each["from_bot"] and words in str(each)), None)

        return await eventually(found, seconds=90, every=0.3)

    thread = await post("say", ANA, channel=SUPPORT_CHANNEL, text="Please refund $80 on order 1001")
    question = await message_with("'confirm'", SUPPORT_CHANNEL)
    await post("click", ANA, channel=SUPPORT_CHANNEL, ts=question["ts"], action_id="confirm")
    card = await message_with("'approve'", STAFF_CHANNEL)
    assert (await http.get("backstage")).json()["payments"] == []
    await post("click", SAM, channel=STAFF_CHANNEL, ts=card["ts"], action_id="approve")
    receipt = await message_with("refunded $80.00", SUPPORT_CHANNEL)
    assert receipt["thread_ts"] == thread["thread_ts"]
    payments = (await http.get("backstage")).json()["payments"]
    assert [(each["order"], each["amount"]) for each in payments] == [("1001", "$80.00")], payments


async def try_the_demo(baton: Path, folder: Path) -> None:
    async with BatonProcess("demo", folder, program=baton) as demo:
        async with httpx.AsyncClient(base_url=f"{demo.url}/demo", timeout=60) as http:
            await refund(http)
        assert await demo.stop() == 0, demo.log


if __name__ == "__main__":
    for name in list(os.environ):
        if name.startswith(("BATON_", "LLM_")) or name in ("PYTHONPATH", "PIP_CONSTRAINT"):
            del os.environ[name]
    with tempfile.TemporaryDirectory() as temporary:
        program = install(Path(temporary), sys.argv[1] if sys.argv[1:] else None)
        asyncio.run(try_the_demo(program, Path(temporary)))
    print("Installed by plain pip, the demo paid an approved refund once.")
