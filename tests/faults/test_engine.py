"""Whatever becomes of the engine, DSH boots and the turn completes."""

import signal

import psutil
import pytest

from dshsuite.demo.script import call
from dshsuite.demo.web import WebDsh
from dshsuite.home.entry import our_entry
from dshsuite.home.patch import PatchFile
from tests.support import FLASH, PRO, engine_of, eventually, headless, open_panel, write_settings


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def use_python(sandbox, python):
    entry = our_entry(sandbox.home)
    entry["config"]["python"] = str(python)
    PatchFile(sandbox.home).put(entry)


@pytest.mark.posix("It sends signals.")
@pytest.mark.parametrize(("harm", "named"), [("SIGKILL", "killed by SIGKILL"), ("SIGSTOP", "did not answer")])
async def test_an_engine_lost_in_mid_turn_is_replaced_and_the_tier_holds(
    sdk, sandbox, model, control, cli, harm, named
):
    sdk.run("One.", session_id="job")
    cli("tier", "strong", "--session", "job")
    victim = engine_of(control)

    def harm_engine(_request):
        victim.send_signal(getattr(signal, harm))
        return call("glob", pattern="*")

    model.script(harm_engine)
    assert sdk.run("Two.", session_id="job").finish_reason == "completed"
    assert [request.model for request in model.requests] == [FLASH, PRO, PRO]
    assert is_gone(victim)
    async with open_panel(sandbox.home) as panel:
        await panel.shows("was restarted", named)

    successor = engine_of(control)
    successor.suspend()
    sdk.close()
    eventually(lambda: is_gone(successor))


async def test_with_python_missing_a_routed_session_returns_to_its_own_model(sandbox, model, control):
    sandbox.install()
    write_settings(sandbox.home)
    with WebDsh(sandbox) as dsh:
        session = dsh.create()
        dsh.command(session, "/tier strong")
        dsh.run(session, "One.")
        engine = engine_of(control)
        assert "DEEPSEEK_API_KEY" not in engine.environ()
        assert (engine.cmdline()[1], engine.cwd()) == ("-I", str(sandbox.home.suite))
        dsh.process.kill()
        eventually(lambda: is_gone(engine))

    use_python(sandbox, sandbox.folder / "gone" / "python")
    with WebDsh(sandbox) as dsh:
        dsh.run(session, "Two.")
        async with open_panel(sandbox.home) as panel:
            await panel.shows("Routing and guard are off", "ENOENT")
    assert [request.model for request in model.requests] == [PRO, FLASH]


async def test_invalid_settings_leave_the_last_good_ones_in_force(sandbox, model, cli):
    sandbox.install()
    write_settings(sandbox.home)
    cli("tier", "strong")
    sandbox.home.config_file.write_text("# mine\ntiers:\n  mode: stong\n")
    assert headless(sandbox).returncode == 0
    assert [request.model for request in model.requests] == [PRO]
    doctor = cli("doctor")
    assert doctor.status == 1
    assert "config.yaml:3: tiers.mode" in doctor.out
    async with open_panel(sandbox.home, size=(200, 40)) as panel:
        await panel.shows("config.yaml:3: tiers.mode")


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs a limit on the size of files")
def test_a_worker_gets_its_tier_on_a_full_disk(sdk, model, control):
    sdk.run("One.", session_id="job")
    engine_of(control).rlimit(psutil.RLIMIT_FSIZE, (0, psutil.RLIM_INFINITY))
    model.script(call("tier_worker", task="Think it over", tier="strong"), session="job")
    sdk.run("Two.", session_id="job")

    assert [request.model for request in model.requests if request.session != "job"] == [PRO]
