"""An earlier release, taken from git, with the packages that it had locked."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from baton.errors import SetupError

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Version:
    name: str
    source: Path
    python: Path

    def reads(self, variable: str) -> bool:
        return variable.lower() in self._code

    @cached_property
    def _code(self) -> str:
        files = (self.source / "bot").rglob("*.py")
        return "\n".join(path.read_text("utf-8") for path in files).lower()


CHECKOUT = Version("new", ROOT, Path(sys.executable))


def export(commit: str, folder: Path) -> Version:
    source, archive = folder / "release", folder / "release.tar"
    fix = "Name a commit that this clone has. A shallow one needs `git fetch --unshallow`."
    _run(["git", "archive", f"--output={archive}", "--end-of-options", commit], ROOT, fix)
    shutil.unpack_archive(archive, source)
    archive.unlink()
    if (source / "uv.lock").read_bytes() == (ROOT / "uv.lock").read_bytes():
        return Version("old", source, CHECKOUT.python)
    install = ["uv", "sync", "--quiet", "--frozen", "--no-dev"]
    options = ["--extra", "teams", "--python", sys.executable]
    _run([*install, *options], source, "It needs uv on PATH, and a way to PyPI.")
    return Version("old", source, source / ".venv" / "bin" / "python")


def _run(command: list[str], folder: Path, fix: str) -> None:
    # Else uv could put the release's packages in the contributor's own environment.
    variables = os.environ | {"UV_PROJECT_ENVIRONMENT": ".venv"}
    try:
        subprocess.run(
            command, cwd=folder, env=variables, check=True, capture_output=True, text=True
        )
    except (FileNotFoundError, subprocess.CalledProcessError) as error:
        cause = getattr(error, "stderr", None) or str(error)
        raise SetupError(f"`{' '.join(command[:2])}` failed: {cause.strip()}\n{fix}") from None
