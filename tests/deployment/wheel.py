"""Builds the distribution, checks what it holds, and installs it as a user would."""

import shutil
import subprocess
import sys
import sysconfig
import tarfile
import zipfile
from pathlib import Path

from tests.deployment.manual import ROOT

PACKAGES = {"baton", "bot", "graph", "handover", "tools"}
UV = shutil.which("uv") or ROOT / ".tools" / "uv" / "bin" / "uv"


def install_wheel(folder):
    """Return the `baton` of a new environment, which has no extras and no developer's packages."""

    def uv(*arguments):
        subprocess.run([UV, "--quiet", *arguments], cwd=folder, check=True)

    uv("build", ROOT, "--out-dir", "dist", "--python", sys.executable)  # the wheel from the sdist
    [sdist], [wheel] = folder.glob("dist/*.tar.gz"), folder.glob("dist/*.whl")
    _check_contents(sdist, wheel)
    uv("export", "--frozen", "--project", ROOT, "--no-emit-project", "--no-hashes", "-o", "locked")
    uv("venv", "installed", "--python", sys.executable)
    uv("pip", "install", wheel, "--python", "installed", "--constraints", "locked")
    _borrow_bytecode(next(folder.glob("installed/lib/*/site-packages")))
    return folder / "installed" / "bin" / "baton"


def _borrow_bytecode(installed):
    """It halves the time of a start. Python uses a compiled file only if it fits its source."""
    own = Path(sysconfig.get_path("purelib"))
    for package in {source.parent for source in installed.rglob("*.py")}:
        if (compiled := own / package.relative_to(installed) / "__pycache__").is_dir():
            (package / "__pycache__").symlink_to(compiled)


def _check_contents(sdist, wheel):
    with tarfile.open(sdist) as archive:
        top = {name.split("/")[1] for name in archive.getnames()}
    beside = {"docs", "examples", "README.md", "pyproject.toml", "PKG-INFO", ".gitignore"}
    assert top <= PACKAGES | beside, top

    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    source = {
        path.relative_to(ROOT).as_posix()
        for package in PACKAGES
        for path in (ROOT / package).rglob("[!.]*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert held == source, held ^ source
