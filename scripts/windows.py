"""Run tests on the Windows builds of Python and DSH under Wine: `python dev.py windows [PYTEST ARGUMENTS]`.

It needs Linux, root, `mmdebstrap`, `micromamba` and `uv`, and keeps 3 GB in `.venv-windows`. Wine runs in
a Debian 13 tree, as Debian 12's cannot start DSH, and reaches nothing but its own loopback.
"""

import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TREE = ROOT / ".venv-windows"
PYTHON, WHEELS = TREE / "opt" / "python", TREE / "opt" / "wheels"
PYTHON_VERSION = "3.11"
"""Under 3.12, `os.getppid` needs a call that Wine lacks."""
INTERPRETER = "/opt/venv/Scripts/python.exe"
TEMPORARY = "C:/my 临时"
"""Gives each test's home a space and Chinese characters. DSH works only if started on drive C."""
VARIABLES = (
    "HOME=/root PATH=/usr/bin:/usr/sbin LANG=C.UTF-8 WINEDEBUG=-all WINEPATH=Z:/opt/python/powershell"
    " PIP_NO_INDEX=1 PIP_FIND_LINKS=Z:/opt/wheels"
)
WITH_CONSOLE = (
    "import subprocess, sys;"
    "sys.exit(subprocess.call(sys.argv[1:], stdout=1, stderr=2, creationflags=subprocess.CREATE_NO_WINDOW))"
)
"""Gives a program a hidden console. Without one, PowerShell does nothing and reports success."""
TOOLS = {
    "unshare": "Debian's util-linux",
    "mmdebstrap": "Debian's mmdebstrap",
    "micromamba": "conda-forge's micromamba",
    "uv": "PyPI's uv",
}
DEFAULT_TESTS = ("tests/setup/test_portable.py", "tests/setup/test_windows.py")


def run(*command: str | Path) -> None:
    subprocess.run(command, cwd=ROOT, check=True)


def in_wine(*arguments: str) -> int:
    """Run a Windows program in the tree, with the checkout as its folder. Wine ends with it."""
    command = shlex.join(["/opt/python/python.exe", "-c", WITH_CONSOLE, *arguments])
    inside = (
        "ip link set lo up; cd /project; mkdir -p ~/.wine; wineserver -p;"
        # It would offer to download Mono and Gecko, and its services would hold a pipe open.
        "WINEDLLOVERRIDES=mscoree,mshtml= wineboot >/tmp/boot.log 2>&1;"
        f"touch /tmp/out; wine {command} </dev/null >>/tmp/out 2>&1 & program=$!;"
        "tail -n +1 -f --pid $program /tmp/out; wait $program; status=$?;"
        "wineserver -k; wineserver -w; exit $status"  # So that it saves its registry.
    )
    outside = (
        'mkdir -p "$0/project"; mount --bind "$1" "$0/project"; mount --rbind /dev "$0/dev";'
        'mount -t proc proc "$0/proc"; mount -t tmpfs tmpfs "$0/tmp";'
        f'exec env -i {VARIABLES} "$(command -v chroot)" "$0" sh -c "$2"'
    )
    namespaces = ("unshare", "--net", "--mount", "--pid", "--kill-child")
    return subprocess.call([*namespaces, "sh", "-ec", outside, TREE, ROOT, inside])


def missing() -> list[str]:
    """Return what this machine lacks."""
    if sys.platform != "linux":
        return ["Linux"]
    lacking = [package for program, package in TOOLS.items() if not shutil.which(program)]
    return lacking if os.geteuid() == 0 else ["root", *lacking]


def prepare() -> None:
    """Fetch what is missing: Wine, Python, and the project's dependencies."""
    if not TREE.exists():
        unfinished = Path(tempfile.mkdtemp(prefix=f"{TREE.name}-", dir=ROOT))
        run("mmdebstrap", "--variant=essential", "--include=wine,wine64,iproute2", "trixie", unfinished)
        unfinished.rename(TREE)
    if not (PYTHON / "python.exe").exists():
        shutil.rmtree(PYTHON, ignore_errors=True)  # What a failed attempt left.
        options = ("--yes", "--quiet", "--platform=win-64", "--channel=conda-forge")
        run("micromamba", "create", *options, "--prefix", PYTHON, f"python={PYTHON_VERSION}", "powershell")
        shutil.rmtree(PYTHON / "lib", ignore_errors=True)  # Wine would take it for `Lib`.
    receipt = WHEELS / hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if not receipt.exists():
        _install_dependencies()
        receipt.touch()


def _install_dependencies() -> None:
    WHEELS.mkdir(exist_ok=True)
    pins, version = WHEELS / "pins.txt", f"--python-version={PYTHON_VERSION}"
    platform = "--python-platform=x86_64-pc-windows-msvc"
    run("uv", "pip", "compile", "--quiet", "--extra=dev", platform, version, "pyproject.toml", "-o", pins)
    download = (sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", WHEELS)
    run(*download, "--platform=win_amd64", version, "--requirement", pins, "editables")
    pip = (INTERPRETER, "-m", "pip", "install", "--quiet")
    for command in (("/opt/python/python.exe", "-m", "venv", "/opt/venv"), (*pip, "--editable", ".[dev]")):
        if in_wine(*command):
            sys.exit(f"Under Wine, this failed: {shlex.join(command)}")


if __name__ == "__main__":
    if missing():
        sys.exit(f"This needs {', '.join(missing())}.")
    prepare()
    options = ("-q", "-p", "no:cacheprovider", f"--basetemp={TEMPORARY}")
    sys.exit(in_wine(INTERPRETER, "-m", "pytest", *options, *(sys.argv[1:] or DEFAULT_TESTS)))
