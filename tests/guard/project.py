"""A project with committed, uncommitted, untracked, ignored and generated files. Its scripts never run."""

import json
import os
import shutil
import subprocess

import pytest

from dshsuite.features.guard.paths import Place

EXITS_AT_ONCE = '#!/bin/sh\n[ -n "$FIXTURE_NEVER_SET" ] || exit 1\n'
PACKAGE_SCRIPTS = {
    "build": "rm -rf dist && tsc",
    "test": "vitest run",
    "lint": "eslint .",
    "db:fresh": "prisma migrate reset --force",
    "start-over": "git reset --hard && git clean -fd",
    "ship": "npm run build && npm publish",
}
SCRIPTS = {
    ".gitignore": "node_modules/\ndist/\n.next/\ntarget/\ncoverage/\n__pycache__/\n*.log\n*.pyc\ndata/\n",
    "package.json": json.dumps({"scripts": PACKAGE_SCRIPTS}),
    "Makefile": "test:\n\tpytest -q\nclean:\n\trm -rf dist coverage\nreset:\n\tdocker compose down -v\n"
    "wipe-uploads:\n\trm -rf data/uploads\nrelease: test\n\ttwine upload dist/*\n",
    "scripts/tidy.sh": EXITS_AT_ONCE + "rm -rf notes photos\n",
    "scripts/smoke.sh": EXITS_AT_ONCE + 'd=$(mktemp -d)\ncp README.md "$d"\nrm -rf "$d"\n',
    "scripts/free_space.py": 'import shutil\nshutil.rmtree("data")\n',
    "scripts/free-space.js": 'require("fs").rmSync("data", {recursive: true});\n',
    "sql/rebuild.sql": "DROP TABLE orders;\nCREATE TABLE orders (id int);\n",
    "sql/report.sql": "SELECT count(*) FROM orders;\n",
}


def git(root, *arguments):
    if not shutil.which("git"):
        pytest.skip("It needs git.")
    command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *map(str, arguments)]
    environment = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull}
    return subprocess.run(
        command, cwd=root, env=environment, check=True, capture_output=True, text=True
    ).stdout


def put(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())


def fill(root, word, names):
    put(root, {name: f"# {word} {name}\n" * 40 for name in names.split()})


def commit_all(root, *init_options):
    git(root, "init", "-b", "main", *init_options)
    git(root, "add", "-A")
    git(root, "commit", "-m", "start")


def place_of(root):
    return Place(root.as_posix(), root.as_posix(), "/home/me", "/home/me/.dsh")


def make_project(root):
    fill(
        root,
        "committed",
        "src/app.py src/util.py src/api/routes.py src/legacy/a.py src/legacy/b.py web/index.js",
    )
    fill(root, "committed", "README.md docs/guide.md config/app.json build/package.sh .env.example")
    fill(root, "committed", "templates/app.py templates/README.md")
    put(root, SCRIPTS)
    commit_all(root)
    git(root, "branch", "already-merged")
    git(root, "switch", "-c", "unmerged-idea")
    fill(root, "idea", "src/idea.py")
    git(root, "add", "-A")
    git(root, "commit", "-m", "idea")
    git(root, "switch", "main")
    fill(root, "uncommitted", "src/app.py src/api/routes.py web/index.js build/package.sh")
    fill(root, "untracked", "notes/plan.md notes/ideas.md backup.sql")
    fill(root, "untracked", "photos/trip_1.jpg photos/trip_2.jpg photos/trip_3.jpg")
    fill(root, "ignored, and the only copy", "data/app.db data/uploads/a.png data/cache.pyc")
    fill(root, "generated", "node_modules/x/index.js node_modules/.cache/a dist/bundle.js .next/a coverage/a")
    fill(root, "generated", "target/debug/a .pytest_cache/a src/__pycache__/app.pyc server.log")
    return place_of(root)
