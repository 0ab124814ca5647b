"""DSH's web UI in Chromium: `python dev.py browser`. It needs `chromium`, `pnpm` and Node 24 on the PATH."""

import json
import os
import shutil
import subprocess

import pytest
from playwright.sync_api import sync_playwright

from dshsuite.demo.model import ScriptedModel
from dshsuite.demo.sandbox import Sandbox

UNPACK = """
import fs from "node:fs";
function copy(from, to) {
  if (!fs.statSync(from).isDirectory()) return fs.writeFileSync(to, fs.readFileSync(from), { mode: 0o755 });
  fs.mkdirSync(to, { recursive: true });
  for (const name of fs.readdirSync(from)) copy(`${from}/${name}`, `${to}/${name}`);
}
export function apply(_ctx, { to }) {
  copy("/snapshot/node", to);
  process.exit(0);
}
"""


@pytest.fixture(scope="session")
def node_dsh(tmp_path_factory):
    """A `dsh` that runs the packages of DSH's wheel under Node, as the wheel's own page does not load."""
    folder = tmp_path_factory.mktemp("node-dsh")
    with ScriptedModel() as model:
        sandbox = Sandbox(folder, model)
        (folder / "unpack.mjs").write_text(UNPACK)
        row = {"id": "unpack", "name": str(folder / "unpack.mjs"), "config": {"to": str(folder / "tree")}}
        sandbox.home.patch_file.write_text(json.dumps([{"insert": [row]}]))
        subprocess.run([*sandbox.command, "--profile", "sdk"], env=sandbox.env, input=b"", check=True)
    packages = folder / "tree" / "node_modules" / "@deepseek-ai"
    picker = next(packages.rglob("dsh-host-directory-picker"))
    shutil.copytree(picker, packages / picker.name)
    program = folder / "dsh-under-node"
    program.write_text(f'#!/bin/sh\nexec "{shutil.which("node")}" "{packages}/dsh/lib/bin.js" "$@"\n')
    program.chmod(0o755)
    return program


@pytest.fixture
def sandbox(tmp_path, model, node_dsh):
    sandbox = Sandbox(tmp_path, model, node_dsh)
    sandbox.env |= {name: value for name, value in os.environ.items() if name.startswith(("PIP_", "UV_"))}
    sandbox.env["npm_config_offline"] = "true"
    return sandbox


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[only_loopback])
