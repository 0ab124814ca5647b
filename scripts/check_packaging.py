"""Install dshsuite in every way that we support, and use it: `python -m scripts.check_packaging PYTHON...`.

Each interpreter gets a wheel and a git URL, through pip, pipx and uv. The first also gets the oldest
dependencies that `pyproject.toml` allows. It checks the last commit, and needs `uv` and a package index.
"""

import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import psutil
from deepseek_harness import DeepSeekHarness

from dshsuite.client import HomeControl
from dshsuite.demo.model import ScriptedModel
from dshsuite.demo.sandbox import Sandbox
from dshsuite.demo.script import bash
from dshsuite.home.hosts import read_notes
from dshsuite.store.journal import Journal

ROOT = Path(__file__).resolve().parents[1]
PROGRAMS = "Scripts" if os.name == "nt" else "bin"
PANEL_SECONDS = 60


def run(*command: str | Path, cwd: Path, **variables: str) -> str:
    done = subprocess.run(command, cwd=cwd, env=os.environ | variables, capture_output=True, check=False)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
    return done.stdout.decode()


def build_wheel(source: Path, folder: Path) -> Path:
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder, cwd=source)
    return next(folder.glob("*.whl"))


def install(installer: str, python: str, package: str, place: Path) -> Path:
    """Install under `place`, over any earlier installation, and return the folder of the programs."""
    programs, tools, cwd = place / PROGRAMS, str(place / "tools"), place.parent
    if installer == "pip":
        again = ("--force-reinstall", "--no-deps") if place.exists() else ()
        run(python, "-m", "venv", place, cwd=cwd)
        run(programs / "python", "-m", "pip", "install", *again, package, cwd=cwd)
    elif installer == "pipx":
        folders = {"PIPX_HOME": tools, "PIPX_BIN_DIR": str(programs), "PIPX_MAN_DIR": tools}
        run(
            "uv", "tool", "run", "pipx", "install", "--force", "--python", python, package, cwd=cwd, **folders
        )
    else:
        resolution = "lowest-direct" if installer == "uv, oldest dependencies" else "highest"
        command = (
            "uv",
            "tool",
            "install",
            "--reinstall",
            "--resolution",
            resolution,
            "--python",
            python,
            package,
        )
        run(*command, cwd=cwd, UV_TOOL_DIR=tools, UV_TOOL_BIN_DIR=str(programs))
    return programs


def use_and_remove(install_package: Callable[[], Path], place: Path, sandbox: Sandbox) -> None:
    """Check that it routes a real DSH and draws its panel, and that DSH survives an upgrade and a removal."""
    home, programs = sandbox.home, install_package()

    def started() -> closing[DeepSeekHarness]:
        return closing(
            DeepSeekHarness(
                model="deepseek-flash",
                dsh_home=str(home.root),
                cwd=str(sandbox.workspace()),
                env=sandbox.env,
                initialize_timeout_seconds=90,
            )
        )

    def model_used(dsh: DeepSeekHarness) -> str:
        assert dsh.run("Say that you are done.").final_response == "Done."
        return sandbox.model.requests[-1].model

    def end_engine() -> None:
        """End the engine. The next one starts from whatever is installed by then."""
        (note,) = read_notes(home)
        if note.engine_pid:
            psutil.Process(note.engine_pid).kill()

    run(programs / "dshsuite", "install", cwd=sandbox.folder, **sandbox.env)
    assert place.name in home.patch_file.read_text("utf-8")
    home.config_file.write_text(
        "tiers: {mode: strong, strong: {model: deepseek-v4-pro}}\nui: {theme: light}\n"
    )
    # A tool call loads what is imported late, such as the shell grammar and the guard's rules.
    sandbox.model.script(bash("seq 300"))
    with started() as dsh:
        assert model_used(dsh) == "deepseek-v4-pro"
        assert not Journal(HomeControl(home).db).of_kind("fault")
        draw_panel(programs, sandbox, "deepseek-v4-pro")
        install_package()
        end_engine()
        assert model_used(dsh) == "deepseek-v4-pro"
        shutil.rmtree(place, ignore_errors=os.name == "nt")  # Windows keeps the files that are in use.
        model_used(dsh)
        end_engine()
        assert model_used(dsh) == "deepseek-flash"
    with started() as dsh:
        assert model_used(dsh) == "deepseek-flash"


def draw_panel(programs: Path, sandbox: Sandbox, expected: str) -> None:
    screen = sandbox.folder / "screen.txt"
    environment = sandbox.env | {"COLUMNS": "140", "LINES": "40", "TERM": "xterm-256color"}
    in_terminal = [sys.executable, "-c", "import pty, sys; sys.exit(pty.spawn(sys.argv[1:]) != 0)"]
    with screen.open("wb") as output:
        panel = subprocess.Popen(
            [*in_terminal, programs / "dshsuite-tui"],
            cwd=sandbox.folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
        )
    try:
        deadline = time.monotonic() + PANEL_SECONDS
        while expected not in (drawn := screen.read_text("utf-8", "replace")):
            assert panel.poll() is None, drawn
            assert time.monotonic() < deadline, drawn
            time.sleep(0.05)
        panel.communicate(b"q", PANEL_SECONDS)
        assert panel.returncode == 0, screen.read_text("utf-8", "replace")
    finally:
        panel.kill()


def check(installer: str, python: str, package: str) -> None:
    with tempfile.TemporaryDirectory(prefix="with spaces ") as folder, ScriptedModel() as model:
        place = Path(folder, "my environment")
        use_and_remove(
            lambda: install(installer, python, package, place), place, Sandbox(Path(folder), model)
        )


def main(pythons: list[str]) -> int:
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        clone = Path(folder, "dshsuite")
        run("git", "clone", ROOT, clone, cwd=ROOT)
        packages = {"wheel": str(build_wheel(clone, Path(folder))), "git": f"git+{clone.as_uri()}"}
        cases = itertools.product(("pip", "pipx", "uv"), pythons, packages)
        for installer, python, source in (("uv, oldest dependencies", pythons[0], "wheel"), *cases):
            try:
                check(installer, python, packages[source])
                outcome = "ok"
            except AssertionError as error:
                failures += 1
                outcome = f"FAILED\n{str(error)[-2000:]}"
            print(f"{source} with {installer} on {python}: {outcome}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or [sys.executable]))
