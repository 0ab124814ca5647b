"""The tarball for `dsh plugin add`, with a stand-in for uv. `tests/browser` runs pnpm and pip themselves."""

import json
import os
import sys
import tarfile
from pathlib import Path

import psutil
import pytest

from dshsuite.client.bundle import write_bundle
from dshsuite.demo.web import WebDsh
from tests.support import PRO, eventually, write_settings

pytestmark = pytest.mark.posix("the stand-in for uv is a script")

UV = """#!{python}
import os, pathlib, sys, time, zipfile
here, programs = pathlib.Path(__file__).parent, pathlib.Path(sys.argv[-2]).parent
(here / "variables").write_text(" ".join(os.environ))
while not (here / "verdict").exists():
    time.sleep(0.02)
if (here / "verdict").read_text():
    sys.exit((here / "verdict").read_text())
(packages,) = programs.parent.glob("lib/*/site-packages")
zipfile.ZipFile(sys.argv[-1].removesuffix("[alerts]")).extractall(packages)
(packages / "borrowed.pth").write_text({paths!r})
for name in ("dshsuite", "dshsuite-tui"):
    (programs / name).touch()
"""


def add_bundle(sandbox):
    """Leave in the web profile what `dsh plugin add` does."""
    profile = sandbox.home.root / "profiles" / "web"
    with tarfile.open(write_bundle(sandbox.folder)) as tarball:
        tarball.extractall(profile / "node_modules", filter="data")
    package = (profile / "node_modules" / "package").rename(profile / "node_modules" / "dshsuite")
    assert "scripts" not in json.loads((package / "package.json").read_bytes())
    bundles = ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-web-app", "dshsuite"]
    manifest = {"private": True, "dependencies": {"dshsuite": "*"}, "dsh": {"profile": {"bundles": bundles}}}
    (profile / "package.json").write_text(json.dumps(manifest))


def engines_of(web):
    """The interpreter of each engine that runs."""
    commands = (
        child.as_dict(["cmdline"])["cmdline"] or () for child in psutil.Process(web.process.pid).children()
    )
    return [command[0] for command in commands if "dshsuite.engine" in command]


def test_a_bundle_prepares_its_engine_and_takes_turns_with_an_installation(sandbox, cli):
    tools = sandbox.workspace("tools")
    borrowed = str(Path(psutil.__file__).parents[1])
    (tools / "uv").write_text(UV.format(python=sys.executable, paths=borrowed))
    (tools / "uv").chmod(0o755)
    (tools / "python3").symlink_to(os.path.realpath(sys.executable))
    sandbox.env["PATH"] = str(tools)
    (sandbox.folder / ".env").write_text("UV_INDEX_URL=http://127.0.0.1:9/\n")
    add_bundle(sandbox)
    write_settings(sandbox.home)

    with WebDsh(sandbox) as web:
        early = web.create()
        web.run(early, "Begin.")
        assert "preparing" in web.command(early, "/dshsuite")["text"]

        (tools / "verdict").write_text("No route to the index")
        eventually(lambda: "No route to the index" in cli("doctor").out)
        assert not {"UV_INDEX_URL", "DEEPSEEK_API_KEY"} & set((tools / "variables").read_text().split())
        eventually(lambda: web.command(early, "/dshsuite")["kind"] == "error")
        (tools / "verdict").write_text("")
        panel = sandbox.home.suite / "bin" / "dshsuite-tui"
        eventually(lambda: str(panel) in web.command(early, "/dshsuite")["text"])
        eventually(lambda: early in cli("sessions", "--json").out and "1 DSH process" in cli("doctor").out)
        assert cli("doctor").status == 0

        late = web.create()
        for session in (early, late):
            web.command(session, "/tier strong")
            web.run(session, "Go on.")
        before, after = (request for request in sandbox.model.of(early) if request.tools)
        assert (after.model, after.system, after.tools) == (PRO, before.system, before.tools)
        assert "tier_advisor" not in json.dumps(after.body)
        assert "tier_advisor" in sandbox.model.of(late)[-1].tools

        (bundled,) = engines_of(web)
        assert str(sandbox.home.suite) in bundled
        sandbox.install()
        eventually(lambda: engines_of(web) == [sys.executable])
        assert "dsh plugin --profile web remove dshsuite" in cli("uninstall").out
        eventually(lambda: engines_of(web) == [bundled])
