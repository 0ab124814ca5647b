"""A repository with uncommitted work, and copies of it."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from dshsuite.features.isolation import api
from dshsuite.features.isolation.making import make_copy
from dshsuite.features.isolation.settings import IsolationSettings

LINES = "".join(f"line {number}\n" for number in range(1, 21))


def git(folder, *arguments):
    if not shutil.which("git"):
        pytest.skip("It needs git.")
    env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_OPTIONAL_LOCKS": "0"}
    done = subprocess.run(["git", *arguments], cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def write(root, files):
    """None deletes a file."""
    for name, content in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink()
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())


def contents(root):
    """Every file and link, `.git` included."""
    return {
        path.relative_to(root).as_posix(): path.readlink() if path.is_symlink() else path.read_bytes()
        for path in Path(root).rglob("*")
        if path.is_symlink() or path.is_file()
    }


class Project:
    def __init__(self, root, control):
        self.root, self.control = root, control
        files = {"app.py": LINES, "lib/util.py": "util\n", "old.txt": "old\n", "logo.png": b"\0logo"}
        write(root, files | {".gitignore": ".env\nbuild/\n", "build/kept.txt": "tracked\n"})
        git(root, "init", "-qb", "main")
        with (root / ".git/config").open("a") as config:
            config.write("[user]\nname = Ada\nemail = ada@example.com\n")
        git(root, "add", ".", "-f")
        git(root, "commit", "-qm", "Start")
        write(root, {"staged.txt": "staged\n"})
        git(root, "add", "staged.txt")
        write(root, {"lib/util.py": "edited\n", "notes.md": "mine\n", ".env": "A=1\n", "build/out.o": "o"})

    def copy(self, session="one", folder="", **settings):
        return make_copy(self.control.home, session, str(self.root / folder), IsolationSettings(**settings))

    def plan(self, record):
        return api.plan(self.control, record)

    def merge(self, record, **options):
        return api.merge(self.control, self.plan(record), **options)
