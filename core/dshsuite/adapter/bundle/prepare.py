"""Build a bundle's environment with nothing but the standard library: `python prepare.py WHEEL FOLDER`."""

import sys

if sys.version_info < (3, 11):  # noqa: UP036 - any Python that is found runs this
    sys.exit(2)

import json
import os
import shutil
import sqlite3
import subprocess
import time
import venv
from contextlib import closing, suppress
from pathlib import Path

RECEIPT = "ready.json"
PROGRAMS = "Scripts" if os.name == "nt" else "bin"
SUFFIX = ".exe" if os.name == "nt" else ""
LOCK_SECONDS = 3600
UNUSED_SECONDS = 30 * 86_400


def run(*command: object) -> str:
    """Return a program's output, or raise with the last line of its errors."""
    done = subprocess.run([str(part) for part in command], capture_output=True, check=False)
    if done.returncode:
        raise OSError((done.stderr or done.stdout).decode(errors="replace").strip().rpartition("\n")[2])
    return done.stdout.decode(errors="replace").strip()


def build(wheel: Path, folder: Path) -> dict[str, str]:
    """Install the wheel in a new environment, and return the paths that the bundle needs."""
    python, uv = folder / PROGRAMS / f"python{SUFFIX}", shutil.which("uv")
    package = f"{wheel}[alerts]"  # An extra that the user added would be lost at each upgrade.
    venv.create(folder, clear=True, symlinks=os.name != "nt")
    if uv:
        run(uv, "pip", "install", "--compile-bytecode", "--python", python, package)
    else:
        run(python, "-I", "-m", "ensurepip")
        run(python, "-I", "-m", "pip", "install", "--disable-pip-version-check", package)
    locate = "import dshsuite.engine.server, dshsuite.home.entry as entry; print(entry.ADAPTER)"
    adapter = run(python, "-I", "-X", "utf8", "-c", locate)
    return {"python": str(python), "base": os.path.realpath(sys.executable), "adapter": adapter}


def is_built(receipt: Path) -> bool:
    """Return whether a receipt exists, and so does all that it names."""
    with suppress(OSError, ValueError):
        return all(Path(path).exists() for path in json.loads(receipt.read_bytes()).values())
    return False


def remove_unused(envs: Path, patch_file: Path) -> None:
    """Remove the environments that no DSH has used for a month, unless `dshsuite install` named them."""
    rows = patch_file.read_text("utf-8", "replace") if patch_file.exists() else ""
    for receipt in envs.glob(f"*/{RECEIPT}"):
        if time.time() - receipt.stat().st_mtime > UNUSED_SECONDS and receipt.parent.name not in rows:
            shutil.rmtree(receipt.parent, ignore_errors=True)


def main(wheel: Path, folder: Path) -> None:
    os.umask(0o077)
    envs, receipt = folder.parent, folder / RECEIPT
    try:
        # SQLite is the standard library's only lock that works everywhere and ends with its process.
        with closing(sqlite3.connect(envs / "lock", timeout=LOCK_SECONDS)) as lock:
            lock.execute("BEGIN EXCLUSIVE")
            if is_built(receipt):
                return  # Another DSH has built it meanwhile, and may be running it.
            receipt.write_text(json.dumps(build(wheel, folder)), encoding="utf-8")
            remove_unused(envs, folder.parents[2] / "cordis.patch.yml")
    except (OSError, sqlite3.Error) as error:
        (envs / "fault.txt").write_text(f"{sys.executable}: {error}", encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
