"""Coming and going under a running DSH, and its less usual profiles, presets and providers."""

import json
import shutil

import pytest

from dshsuite.client import HomeControl
from dshsuite.contracts.hosts import running_hosts
from dshsuite.demo.sandbox import Sandbox
from dshsuite.demo.script import Fail, bash, call, think
from dshsuite.demo.web import WebDsh
from dshsuite.home.hosts import read_notes
from dshsuite.home.patch import PatchFile
from tests.support import FLASH, PRO, eventually, faults_of, headless, open_panel, sdk_host, write_settings


def serving(control):
    return [host for host in running_hosts(control) if host.engine_pid]


def test_install_and_uninstall_under_a_running_web_profile(sandbox, model, control, cli):
    def turn(session, *lines):
        model.script(*lines, session=session)
        dsh.run(session, "Go on.")
        return model.of(session)[-1]

    write_settings(sandbox.home)

    def install():
        sandbox.install()
        assert not eventually(lambda: serving(control))[0].missing

    def uninstall(_request=None):
        sandbox.home.patch_file.write_text("[]")
        eventually(lambda: not running_hosts(control))
        return bash("true")

    with WebDsh(sandbox) as dsh:
        session, closed = dsh.create(), dsh.create()
        stock = turn(session)
        write_settings(sandbox.home, "tiers: {mode: strong}")
        install()
        routed = turn(session)
        assert (routed.model, routed.tools.keys()) == (PRO, stock.tools.keys())  # It keeps its prefix.
        assert "tier_route" in turn(dsh.create()).tools

        after = turn(session, uninstall)  # In the middle of a turn.
        assert (after.model, after.effort, after.tools.keys()) == (FLASH, stock.effort, stock.tools.keys())

        install()
        assert turn(session).model == turn(closed).model == PRO  # Handing back was no pick.
        assert dsh.command(session, "/tier")["kind"] == "success"

    with WebDsh(sandbox) as dsh:
        assert turn(session).model == PRO
        assert "keeps its last model" not in cli("uninstall").out
        eventually(lambda: not running_hosts(control))
        assert [turn(each).model for each in (session, closed, dsh.create())] == [FLASH] * 3
    assert not faults_of(sandbox.home)


@pytest.mark.parametrize("preset", ["standard", "minimal", "ptc", "cordis"])
def test_every_preset_is_routed_and_guarded(web, cli, tmp_path, preset):
    model, scratch = web.sandbox.model, tmp_path / "scratch"
    scratch.mkdir()
    session = web.create(tmp_path, preset)
    tidy = {
        "minimal": call("bash", command="rm -r scratch$UNSET"),
        "ptc": call(
            "run_code",
            code="await tools.bash({command: 'rm -r scratch$UNSET', description: 'Tidy'})",
            description="Tidy",
        ),
    }.get(preset, bash("rm -r scratch$UNSET"))
    for mode, routed, kept in (("cheap", FLASH, True), ("strong", PRO, False)):
        web.command(session, f"/tier {mode}")
        model.script(tidy, session=session)
        web.run(session, "Tidy up.")
        assert (model.of(session)[-1].model, scratch.exists()) == (routed, kept)
    assert [note.missing for note in read_notes(web.sandbox.home)] == [{}]


def test_sdk_minimal_is_routed_and_guarded_and_says_what_it_lacks(sandbox, model, cli):
    sandbox.install()
    write_settings(sandbox.home, "tiers: {mode: strong}")
    with sdk_host(sandbox, profile="sdk-minimal") as dsh:
        assert dsh.run("Work.").finish_reason == "completed"
        cli("tier", "cheap")
        scratch = sandbox.workspace("work/scratch")
        model.script(call("bash", command="rm -r scratch$UNSET"))
        assert dsh.run("Tidy up.").finish_reason == "completed"
        report = cli("doctor", "--json").json
    assert [request.model for request in model.requests] == [PRO, FLASH, FLASH]
    assert (scratch.exists(), "guard" in model.requests[-1].results[0].lower()) == (True, True)
    (lack,) = (finding["text"] for finding in report["findings"] if finding["level"] != "ok")
    assert lack.endswith("This DSH profile has no subagents.")


@pytest.mark.parametrize("api", ["anthropic-messages", "openai-completions"])
def test_reasoning_in_the_history_survives_a_fallback_and_the_way_back(sandbox, model, cli, api):
    sandbox.install()
    sandbox.add_backup_provider(api=api)
    write_settings(
        sandbox.home, "tiers: {cheap: {model: deepseek-flash, fallback: [{provider: backup, model: b1}]}}"
    )
    model.script(think("Look first.") + bash("echo one"), Fail(402), think("Look again.") + bash("echo two"))
    with sdk_host(sandbox) as dsh:
        assert dsh.run("Work.", session_id="job").finish_reason == "completed"
        cli("tier", "strong", "--session", "job")
        assert dsh.run("Go on.", session_id="job").finish_reason == "completed"

    assert [request.model for request in model.requests] == [FLASH, FLASH, "b1", "b1", PRO]
    there, back = (json.dumps(request.messages) for request in list(model.requests)[-2:])
    assert ("Look again." in there, "Look first." in back, "Look again." in back) == (True, True, True)
    # A provider refuses reasoning that another has signed.
    assert (f"signed-by-{FLASH}" in there, "signed-by-b1" in back) == (False, False)
    assert model.requests[-1].results == ["one\n", "two\n"]


def test_a_broken_assumption_or_a_taken_name_costs_that_part_alone(sandbox, model, cli):
    odd = sandbox.folder / "odd.mjs"
    odd.write_text("""
        export const inject = ["sessionProjections", "commands"];
        export function apply(ctx) {
          ctx.commands.register({name: "tier", description: "Taken", handler: () => ({kind: "success"})});
          const stateOf = ctx.sessionProjections.stateOf;
          ctx.sessionProjections.stateOf = function (...asked) {
            if (new Error().stack.includes("calls.mjs")) throw new Error("it has moved");
            return stateOf.apply(this, asked);
          };
        }
    """)
    sandbox.install()
    PatchFile(sandbox.home).put({"id": "odd", "name": str(odd)})
    write_settings(sandbox.home, "tiers: {mode: strong}")
    model.script(bash("echo seen"))
    with sdk_host(sandbox) as dsh:
        dsh.run("Work.")
        report = cli("doctor").out
    assert ("it has moved" in report, "/tier is off" in report, report.count(" is off")) == (True, True, 2)
    assert (model.requests[-1].model, model.requests[-1].results) == (PRO, ["seen\n"])


def test_a_copied_home_uses_its_own_settings_and_leaves_the_original_alone(sandbox, model, cli, tmp_path):
    def files_of(home):
        return {path: path.stat().st_mtime_ns for path in home.suite.rglob("*") if path.is_file()}

    sandbox.install()
    cli("tier", "off")
    headless(sandbox)
    assert len(cli("sessions", "--json").json) == 1
    copy = Sandbox(tmp_path / "新 place", model)
    shutil.copytree(sandbox.home.root, copy.home.root, symlinks=True, dirs_exist_ok=True)
    before = files_of(sandbox.home)

    cli("tier", "strong", "--home", copy.home.root)
    headless(copy)
    assert [request.effort for request in model.requests] == ["high", "max"]
    assert files_of(sandbox.home) == before
    sessions = cli("sessions", "--json", "--home", copy.home.root).json
    assert [session["state"] for session in sessions] == ["ended", "ended"]
    assert cli("doctor", "--home", copy.home.root).status == 0


async def test_a_dsh_that_is_too_old_is_left_alone_and_named(sandbox, model, cli):
    aged = sandbox.folder / "aged.mjs"
    aged.write_text("""
        export async function apply(ctx) {
          (await ctx.get("loader").import("@deepseek-ai/dsh-llm")).APP_IDENTITY.version = "0.1.0-rc.8";
        }
    """)
    PatchFile(sandbox.home).put({"id": "aged", "name": str(aged)})
    cli("tier", "strong")
    with WebDsh(sandbox) as dsh:
        dsh.run(dsh.create(), "Work.")
        sandbox.install()
        eventually(lambda: running_hosts(HomeControl(sandbox.home)))
        dsh.run(dsh.create(), "Work.")
        doctor = cli("doctor")
        async with open_panel(sandbox.home, size=(200, 40)) as panel:
            await panel.shows("the oldest that works is 0.1.5")
    stock, ours = model.requests
    assert (ours.system, ours.tools, ours.effort) == (stock.system, stock.tools, stock.effort)
    assert (doctor.status, "it is version 0.1.0-rc.8" in doctor.out) == (1, True)
    assert "dshsuite needs 0.1.5 or later. 1 session went without" in cli("doctor").out
