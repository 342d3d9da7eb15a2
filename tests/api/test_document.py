"""Schemathesis sends whatever the OpenAPI document allows, and much that it does not."""

import asyncio
import sys
from pathlib import Path

import pytest

from tests.api.conftest import CUSTOMER, STAFF

CHECKS = "not_a_server_error,status_code_conformance,response_schema_conformance"


@pytest.mark.parametrize("token", [CUSTOMER, STAFF])
async def test_no_request_gets_a_server_error_or_an_undocumented_answer(
    api, world, token, tmp_path
):
    await api.awaiting_approval()
    await world.stop_worker()
    (tmp_path / "schemathesis.toml").write_text('[parameters]\n"query.follow" = false')
    fuzzing = await asyncio.create_subprocess_exec(
        Path(sys.executable).with_name("schemathesis"),
        *("run", f"{world.url}/openapi.json", "--header", f"Authorization: Bearer {token}"),
        *("--checks", CHECKS, "--phases", "examples,fuzzing", "--max-examples", "15"),
        *("--seed", "1", "--generation-database", "none", "--no-color"),
        cwd=tmp_path,
        stdout=asyncio.subprocess.PIPE,
    )
    printed = (await fuzzing.communicate())[0].decode()

    assert fuzzing.returncode == 0, printed
    assert "Tested: 8" in printed
