"""Schemathesis sends whatever the OpenAPI document allows, and much that it does not.

For a longer run:
FUZZ_EXAMPLES=500 scripts/test tests/bot/platforms/api/test_document.py --timeout 0
"""

import asyncio
import os
import sys
from pathlib import Path

from bot.platforms.api import verdicts
from tests.bot.platforms.api.conftest import CUSTOMER, STAFF

EXAMPLES = os.environ.get("FUZZ_EXAMPLES")
CHECKS = "not_a_server_error,status_code_conformance,response_schema_conformance"
CONFIG = f"""
headers = {{ Authorization = "Bearer {CUSTOMER}" }}
parameters = {{ "query.follow" = false }}

[[operations]]
include-operation-id = [
  "list_tickets", "read_history", "resume",
  "list_saved_answers", "save_answer", "edit_answer", "retire_answer",
]
headers = {{ Authorization = "Bearer {STAFF}" }}
parameters = {{ "path.id" = "T-1001" }}
"""


async def test_no_request_gets_a_server_error_or_an_undocumented_answer(api, tmp_path, monkeypatch):
    monkeypatch.setattr(verdicts, "WAIT_SECONDS", 0.05)
    await api.awaiting_approval()
    await api.world.stop_worker()
    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    phases = "examples,coverage,fuzzing,stateful" if EXAMPLES else "examples,fuzzing"
    fuzzing = await asyncio.create_subprocess_exec(
        Path(sys.executable).with_name("schemathesis"),
        *("run", f"{api.world.url}/openapi.json", "--checks", CHECKS, "--phases", phases),
        *("--max-examples", EXAMPLES or "15", "--seed", "1", "--generation-database", "none"),
        "--no-color",
        cwd=tmp_path,
        stdout=asyncio.subprocess.PIPE,
    )
    printed = (await fuzzing.communicate())[0].decode()
    print(printed)

    assert fuzzing.returncode == 0
    assert "Tested: 13" in printed
