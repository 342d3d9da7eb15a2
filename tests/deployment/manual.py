"""Runs the commands of docs/reference/storage.md, as they are written there."""

import asyncio
import os
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


async def follow(title, folder, **variables):
    """Run the commands under the comment `# title`."""
    manual = (ROOT / "docs/reference/storage.md").read_text()
    [commands] = re.findall(rf"^# {title}\n(.+?)\n(?:\n|```)", manual, re.MULTILINE | re.DOTALL)
    shell = await asyncio.create_subprocess_exec(
        *("sh", "-ec", commands), cwd=folder, env=os.environ | variables
    )
    assert await shell.wait() == 0
