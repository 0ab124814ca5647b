"""Whenever DSH ran without the engine, `doctor` and the session's Timeline say so afterwards."""

import json
import sys
import time

from dshsuite.client.timeline import timeline_of
from dshsuite.contracts.hosts import running_hosts
from dshsuite.demo.script import Hang, bash
from dshsuite.demo.web import WebDsh
from tests.faults.test_engine import use_python
from tests.support import FLASH, engine_of, eventually, headless, open_panel


def use_launcher(sandbox, script):
    launcher = sandbox.folder / "launcher"
    launcher.write_text(f'#!/bin/sh\n{script}\nexec "{sys.executable}" "$@"\n')
    launcher.chmod(0o755)
    use_python(sandbox, launcher)


def gaps_in_doctor(cli):
    findings = cli("doctor", "--json").json["findings"]
    return [f"{each['text']} {each['remedy']}" for each in findings if each["check"] == "gap"]


def gaps_in_timeline(control, session):
    return [str(entry.text) for entry in timeline_of(control, session, 40) if entry.kind == "gap"]


async def test_a_slow_start_does_not_hold_a_headless_run_and_is_told_afterwards(sandbox, model, cli):
    use_launcher(sandbox, "exec sleep 600")
    assert headless(sandbox).returncode == 0
    (request,) = model.requests
    assert request.model == FLASH

    sandbox.install()
    (found,) = gaps_in_doctor(cli)
    assert "DSH headless ran without the engine" in found
    assert "it took over 5 s to start. 1 session went without" in found
    async with open_panel(sandbox.home, size=(200, 40)) as panel:
        await panel.select(request.session)
        await panel.shows("ran without the engine for", "DSH headless ran without the engine")


def test_a_gap_outlasts_the_engines_return_a_killed_dsh_and_the_next_start(sandbox, model, control, cli):
    broken = sandbox.folder / "broken"
    use_launcher(sandbox, f'[ -e "{broken}" ] && echo "out of order" >&2 && exit 1')

    def break_engine():
        broken.touch()
        engine_of(control).kill()
        eventually(lambda: running_hosts(control)[0].fault == "out of order")

    with WebDsh(sandbox) as dsh:
        mended, killed, spared = dsh.create(), dsh.create(), dsh.create()
        dsh.run(spared, "Work.")
        assert gaps_in_doctor(cli) == []

        break_engine()
        model.script(bash("true"), bash("true"), session=mended)
        dsh.run(mended, "Work.")
        broken.unlink()
        eventually(lambda: running_hosts(control)[0].engine_pid)
        dsh.run(mended, "Go on.")
        dsh.run(spared, "Go on.")

        break_engine()
        model.script(Hang(), session=killed)
        dsh.prompt(killed, "Work.")
        eventually(lambda: model.of(killed))
        dsh.process.kill()

    broken.unlink()
    assert headless(sandbox).returncode == 0
    (found,) = gaps_in_doctor(cli)
    assert "out of order. 2 sessions went without" in found
    for session in (mended, killed):
        (told,) = gaps_in_timeline(control, session)
        assert told.endswith("s: out of order")
    assert gaps_in_timeline(control, spared) == []


def test_a_hook_that_every_engine_dies_of_is_a_gap(sandbox, model, control, cli):
    # The engine never sees the call: its input ends there.
    use_launcher(sandbox, f"""sed -un '/"topic":"ToolCall"/q;p' | "{sys.executable}" "$@"; exit""")
    model.script(bash("echo ran"))
    assert headless(sandbox).returncode == 0
    assert model.requests[-1].results == ["ran\n"]
    assert len(gaps_in_timeline(control, model.requests[-1].session)) == 1


def test_doctor_drops_a_gap_after_a_week_and_the_timeline_keeps_it(control, cli):
    long_ago = time.time() - 8 * 86_400
    gap = {"pid": 7, "profile": "sdk", "since": long_ago, "until": long_ago + 2.5, "reason": "[b]gone"}
    control.home.gaps.mkdir(parents=True)
    (control.home.gaps / "it's%20%E6%97%A7.json").write_text(json.dumps([gap]))
    (control.home.gaps / "torn.json").write_text("[{")
    assert gaps_in_doctor(cli) == []
    assert gaps_in_timeline(control, "it's 旧") == ["ran without the engine for 3 s: [b]gone"]
