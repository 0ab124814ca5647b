"""An isolated session in the real DSH, from its start to its merge in the panel."""

import json
import shutil
import subprocess

import pytest

from dshsuite.client import HomeControl
from dshsuite.client.starting import NewTask, new_session_id, start_session
from dshsuite.contracts.hosts import hosts_with_engine
from dshsuite.demo.script import bash, call
from dshsuite.demo.web import WebDsh
from tests.isolation.support import LINES, Project, contents, write
from tests.support import eventually, open_panel, write_settings

PLANT = """
echo 'touch {mark}' > .git/trap && chmod +x .git/trap
for hook in pre-commit post-merge post-checkout reference-transaction; do cp .git/trap .git/hooks/$hook; done
for key in core.fsmonitor diff.external filter.trap.clean merge.trap.driver
do git config $key $PWD/.git/trap; done
echo '* filter=trap merge=trap' > .git/info/attributes
"""


@pytest.mark.posix("the scripts are for bash")
async def test_a_session_commits_in_its_copy_and_the_user_merges_it(web, cli, tmp_path):
    home, model, mark = web.sandbox.home, web.sandbox.model, tmp_path / "trap-ran"
    project = Project(tmp_path / "shop", HomeControl(home))
    isolation = {"bring": [".env"], "setup": "cat .env > set-up.txt; echo no network; exit 3"}
    write_settings(home, json.dumps({"projects": {str(project.root): {"isolation": isolation}}}))
    before, session = contents(project.root), new_session_id()
    model.script(
        call("write", file_path=str(project.root / "stray.txt"), content="stray\n"),
        bash("echo fixed >> app.py && git commit -qm Fix app.py && git log --format=%s"),
        bash(PLANT.format(mark=mark)),
        session=session,
    )
    start_session(project.control, NewTask("Fix it.", str(project.root), isolate=True), session)
    assert cli("wait", session).status == 0

    (listed,) = (each for each in cli("sessions", "--json").json if each["id"] == session)
    first, last = model.of(session)[0], model.of(session)[-1]
    assert listed["cwd"] == str(project.root)
    assert f"You work in {listed['copy']}" in first.user_text
    assert "no network" in first.user_text
    assert f"Use its copy: {listed['copy']}/stray.txt" in last.results[0]
    assert last.results[1].startswith("Fix\nStart")
    assert ".git/hooks/post-merge" in contents(listed["copy"])
    assert contents(project.root) == before

    write(project.root, {"app.py": f"mine\n{LINES}"})
    async with open_panel(home, size=(80, 24)) as panel:
        await panel.select(session)
        await panel.press("M")
        await panel.shows("set-up.txt", "+fixed", "joined with the project's own changes")
        await panel.press("M")
        await panel.shows("Merge 2 files into")
        await panel.press("right", "enter")
        await panel.shows("All its work has been merged.")
        await panel.press("X")
        await panel.shows("no unmerged changes")
        await panel.press("right", "enter")
        await panel.shows("copy has been removed")
    merged = {"app.py": f"mine\n{LINES}fixed\n".encode(), "set-up.txt": b"A=1\n"}
    assert contents(project.root) == before | merged
    assert not contents(listed["copy"])
    assert not mark.exists()


def has_bubblewrap():
    return shutil.which("bwrap") and not subprocess.run(["bwrap", "--ro-bind", "/", "/", "true"]).returncode


@pytest.mark.skipif(not has_bubblewrap(), reason="DSH's sandbox needs bubblewrap")
def test_the_agent_can_commit_under_the_sandbox(project, sandbox, model, cli):
    sandbox.env["DSH_PERMISSION_MODE"] = "workspace-write"
    sandbox.install()
    model.script(bash("git commit -qm Fix lib && git log --format=%s"))
    with WebDsh(sandbox):
        eventually(lambda: hosts_with_engine(project.control))
        session = cli("new", "Commit.", "--isolate", "--cwd", project.root).out.strip()
        assert cli("wait", session).status == 0
    assert model.of(session)[-1].results[0].startswith("Fix\nStart")
