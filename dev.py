"""Set up `.venv` if need be, then open the demo or run the tests: `python dev.py TASK`.

The tasks are demo, test, lint, bench, browser and windows.
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
OLDEST_DSH = "0.1.5rc1"
TEST_WORKERS = (os.cpu_count() or 1) + 1  # One more than the cores, as tests often wait for DSH.

TASKS = {
    "demo": [["dshsuite-tui", "--demo"]],
    "test": [["pytest", "-q", "-n", str(TEST_WORKERS), "--dist", "loadfile"]],
    "lint": [["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"], ["lint-imports"]],
    "browser": [["pytest", "-q", "tests/browser"]],
    "windows": [["python", "scripts/windows.py"]],
    "bench": [["python", "-m", "bench"]],
}


def prepare(extra: str) -> None:
    """Install again only when the project's metadata or themes have changed."""
    inputs = [ROOT / "pyproject.toml", *sorted((ROOT / "themes").iterdir())]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in inputs)).hexdigest()[:16]
    receipt = ENVIRONMENT / f"installed-{extra}-{digest}"
    if receipt.exists():
        return
    print(f"Setting up {ENVIRONMENT}...", file=sys.stderr)
    if not PROGRAMS.exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip_install("--editable", f".[{extra}]")
    receipt.touch()


def prepare_oldest_dsh() -> None:
    """A second runtime for `tests/setup/test_oldest_dsh.py`, off the import path."""
    folder = ENVIRONMENT / "oldest-dsh"
    if not any(folder.glob(f"*-{OLDEST_DSH}.dist-info")):
        pip_install(
            "--upgrade", "--no-deps", f"--target={folder}", f"deepseek-harness-runtime-bin=={OLDEST_DSH}"
        )


def pip_install(*arguments: str) -> None:
    command = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", *arguments]
    subprocess.run([PROGRAMS / "python", *command], cwd=ROOT, check=True)


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file runs before anything is installed
        sys.exit("dshsuite needs Python 3.11 or newer.")
    task, *extra_arguments = sys.argv[1:] or [""]
    if task not in TASKS:
        print(__doc__, file=sys.stderr)
        return 2
    prepare(task if task in ("demo", "bench", "browser") else "dev")
    if task == "test":
        prepare_oldest_dsh()
    for program, *arguments in TASKS[task]:
        if status := subprocess.call([PROGRAMS / program, *arguments, *extra_arguments], cwd=ROOT):
            return status
    return 0


if __name__ == "__main__":
    sys.exit(main())
