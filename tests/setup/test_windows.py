"""What only Windows can show: PowerShell as DSH's shell, and the bundle with a real Python and pip."""

import json
import os
import subprocess
import sys

import pytest

from dshsuite.client import HomeControl
from dshsuite.client.sessions import find_session
from dshsuite.demo.script import Say, call
from dshsuite.demo.web import WebDsh
from tests.setup.test_bundle import add_bundle
from tests.support import PRO, eventually, write_settings

pytestmark = pytest.mark.skipif(os.name != "nt", reason="It needs Windows.")

BUILD_SECONDS = 400


def pwsh(command):
    return call("pwsh", command=command, description="Run a command")


def turn(web, session, *lines):
    """Run a turn, and return its last request."""
    web.sandbox.model.script(*lines, Say("Done."), session=session)
    web.run(session, "Go on.")
    return web.sandbox.model.of(session)[-1]


def test_a_restore_takes_back_what_powershell_did(web, cli):
    files = {"说明 1.md": "一\r\n", "Gone.txt": "two\n", "case.txt": "three\n"}
    project = web.sandbox.workspace("恢复 项目", files)
    session = web.create(project)
    changes = "mkdir a; Move-Item Gone.txt a/b; Add-Content '说明 1.md' 二; mv case.txt x; mv x CASE.txt"
    turn(web, session, pwsh(changes))
    assert {path.name for path in project.iterdir()} == {"说明 1.md", "CASE.txt", "a"}
    eventually(lambda: "a/b" in cli("changes", session).out)
    assert cli("restore", session, "--yes").status == 0
    assert {path.name: path.read_bytes().decode() for path in project.iterdir()} == files


def test_the_guard_stops_powershell(web):
    project = web.sandbox.workspace("守卫 项目", {"scratch/a.txt": "a"})
    request = turn(web, web.create(project), pwsh("Get-ChildItem scratch -Recurse | Remove-Item -Force"))
    assert "Not run" in request.results[-1]
    assert (project / "scratch" / "a.txt").exists()


@pytest.mark.parametrize("check", [f"& '{sys.executable}' 检查.py", "Get-Item 好.txt"])
def test_a_failed_check_goes_back_to_the_model(web, cli, tmp_path, check):
    (tmp_path / "检查.py").write_text("open('好.txt')", "utf-8")
    session = web.create(tmp_path)
    cli("config", "set", "checks.command", json.dumps(check), "--session", session)
    request = turn(web, session, pwsh("ni 坏.txt"), Say("It passes."), pwsh("ni 好.txt"))
    assert check in request.user_text
    assert len(web.sandbox.model.of(session)) == 4
    eventually(lambda: find_session(HomeControl(web.sandbox.home), session).check.is_success)


@pytest.mark.skipif("PIP_FIND_LINKS" not in os.environ, reason="`python dev.py windows` provides the wheels.")
@pytest.mark.timeout(BUILD_SECONDS + 100)
def test_a_bundle_builds_its_environment_and_switches_a_tier(sandbox, model):
    sandbox.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": os.environ["PIP_FIND_LINKS"]}
    sandbox.env["PATH"] += os.pathsep + sys.base_prefix
    add_bundle(sandbox)
    write_settings(sandbox.home)
    with WebDsh(sandbox) as web:
        session = web.create()
        eventually(lambda: "preparing" not in web.command(session, "/dshsuite")["text"], BUILD_SECONDS)
        assert "is ready" in web.command(session, "/dshsuite")["text"]
        doctor = [sandbox.home.suite / "bin" / "dshsuite.exe", "doctor"]
        eventually(
            lambda: b"1 DSH process" in subprocess.run(doctor, env=sandbox.env, capture_output=True).stdout
        )
        web.command(session, "/tier strong")
        web.run(session, "Go on.")
        assert eventually(lambda: model.of(session))[-1].model == PRO
