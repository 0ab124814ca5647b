"""What a model can do with the dev tools, and what waits for the user."""

import asyncio

import pytest

from dshsuite.client import HomeControl
from dshsuite.demo.script import call
from dshsuite.store.live import LiveSessions
from tests.plugins.samples import proposal_of, status_of, use, word_file, write, write_probe
from tests.support import eventually, open_panel


@pytest.fixture
def session(dsh, tmp_path):
    session = dsh.create(tmp_path)
    assert dsh.command(session, "/dev on")["text"] == "The dev tools are on."
    return session


def begin(dsh, session, tool, **arguments):
    """Have the model make a call that waits, and return what the user is asked."""
    dsh.sandbox.model.script(call(tool, **arguments), session=session)
    dsh.prompt(session, "Go")
    return proposal_of(dsh.sandbox.home)


def result(dsh, session):
    dsh.wait(session)
    return dsh.sandbox.model.of(session)[-1].results[-1]


def test_only_a_session_that_turned_them_on_has_the_tools(dsh, session):
    assert use(dsh, "dev_injected_list", session) == "No plugin is injected."
    assert use(dsh, "dev_injected_list") is None
    dsh.command(session, "/dev off")
    assert "turned the dev tools off" in use(dsh, "dev_injected_list", session)


def test_an_approval_covers_only_the_code_that_was_shown(dsh, home, session, cli, tmp_path):
    cli("config", "unset", "plugins.reload_on_save")
    folder = write_probe(tmp_path / "probe", "shown")
    proposal = begin(dsh, session, "dev_inject_plugin", dir="probe")
    assert '+export const word = "shown";' in cli("plugins", "pending").out
    assert "load the plugin probe" in str(
        eventually(lambda: LiveSessions(HomeControl(home).db).needs().get(session))
    )
    assert use(dsh) is None

    write(folder, word_file("swapped"))
    assert cli("plugins", "approve", proposal.id).status == 0
    assert result(dsh, session) == "probe is active. Tools: probe."
    assert use(dsh) == "shown"
    assert cli("plugins", "approve", proposal.id).status == 1

    proposal = begin(dsh, session, "dev_reload_package", packageName="probe")
    assert proposal.shown.endswith('-export const word = "shown";\n+export const word = "swapped";')
    cli("plugins", "reject", proposal.id, "Not that word.")
    assert result(dsh, session).endswith("Nothing was done. Not that word.")
    assert use(dsh) == "shown"
    assert use(dsh, "dev_uninject_plugin", session, match="probe") == "probe is removed."
    assert session not in LiveSessions(HomeControl(home).db).needs()


def test_code_that_cannot_be_shown_does_not_run(dsh, session, cli, tmp_path):
    folder = write_probe(tmp_path / "probe", extra="} import 'dep'; {")
    write(folder, {"node_modules/dep/index.js": ""})
    cli("plugins", "approve", begin(dsh, session, "dev_inject_plugin", dir="probe").id)
    assert "Cannot find package 'dep'" in result(dsh, session)
    (folder / "blob.wasm").write_bytes(b"\xff\x00")
    assert "blob.wasm is not text" in use(dsh, "dev_inject_plugin", session, dir="probe")
    (folder / "link.js").symlink_to(folder / "index.js")
    assert "is a link" in use(dsh, "dev_inject_plugin", session, dir="probe")
    assert "outside this session's workspace" in use(dsh, "dev_inject_plugin", session, dir="..")


def test_a_question_ends_with_its_turn_or_its_time(dsh, session, cli, tmp_path):
    write_probe(tmp_path / "probe")
    begin(dsh, session, "dev_inject_plugin", dir="probe")
    dsh.cancel(session)
    eventually(lambda: cli("plugins", "pending", "--json").json == [])
    dsh.wait(session)
    cli("config", "set", "plugins.approval_timeout", "0.05")
    assert "did not answer in time" in use(dsh, "dev_inject_plugin", session, dir="probe")


def test_a_staged_tool_is_tried_promoted_and_demoted(dsh, session):
    tool = {"name": "double", "description": "Double n.", "execute": "({n}) => n * 2 // twice"}
    assert "Unexpected" in use(dsh, "dev_stage_add", session, **tool | {"execute": "=> {"})
    proposal = begin(
        dsh, session, "dev_stage_add", parameters={"properties": {"n": {"type": "number"}}}, **tool
    )
    assert "n * 2" in dsh.command(session, "/dev")["text"]
    dsh.command(session, f"/dev approve {proposal.id}")
    assert "is staged" in result(dsh, session)

    assert use(dsh, "dev_stage_call", session, name="double", args={"n": 4}) == "8"
    assert use(dsh, "double", session) is None
    use(dsh, "dev_stage_promote", session, name="double")
    assert use(dsh, "double", session, n=21) == "42"
    assert use(dsh, "double") is None
    assert use(dsh, "dev_stage_list", session) == "double (promoted): Double n."
    use(dsh, "dev_stage_demote", session, name="double")
    assert use(dsh, "double", session) is None
    assert "No staged tool" in use(dsh, "dev_stage_call", session, name="double")


def test_a_staged_tool_that_throws_from_a_timer_fails_alone(dsh, session, cli):
    source = "() => new Promise(() => setTimeout(() => { throw 'late'; }))"
    cli(
        "plugins",
        "approve",
        begin(dsh, session, "dev_stage_add", name="bad", description="", execute=source).id,
    )
    dsh.wait(session)
    assert use(dsh, "dev_stage_call", session, name="bad") == "Error: late"


def test_a_model_s_repair_waits_for_approval(dsh, home, session, cli):
    link = home.root / "profiles" / "web" / "node_modules" / "gone"
    link.parent.mkdir(exist_ok=True)
    link.symlink_to("nowhere")
    assert "points at nothing" in use(dsh, "dev_heal_links", session, check=True)
    assert use(dsh, "dev_fix_patch", session) == "Nothing is wrong."
    proposal = begin(dsh, session, "dev_heal_links")
    assert link.is_symlink()
    cli("plugins", "approve", proposal.id)
    assert "Mended" in result(dsh, session)
    assert not link.is_symlink()


async def test_the_panel_shows_a_scaffold_s_code_approves_and_removes_it(dsh, home, session):
    async with open_panel(home, size=(80, 24)) as panel:
        await panel.press("6")
        await panel.shows("No plugin is injected")
        await asyncio.to_thread(use, dsh, "dev_scaffold_plugin", session, dir="kit", name="kit")
        await asyncio.to_thread(begin, dsh, session, "dev_inject_plugin", dir="kit")
        await panel.shows("Waiting for your approval 1", "load the plugin kit")
        await panel.press("A")
        await panel.shows("+++ index.js")
        await panel.press("G")
        await panel.shows("+++ tool.js")
        assert status_of(home, "kit") is None
        await panel.press("A")
        await panel.pilot.resize_terminal(200, 50)  # A long temporary path pushes the tools out of view.
        await panel.shows("active", "kit is active", "kit_greet")
        await panel.press("x")
        await panel.shows("Remove kit?")
        await panel.press("right", "enter")
        await panel.shows("No plugin is injected")
    assert "kit_greet" in dsh.sandbox.model.of(session)[-1].tools
