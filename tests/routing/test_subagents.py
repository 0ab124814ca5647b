"""Workers, the policy and task preferences, in the real DSH."""

import msgspec
import psutil
import pytest

from dshsuite.contracts.calls import ChildLimits, ChildTask
from dshsuite.contracts.hosts import live_sessions, running_hosts
from dshsuite.demo.model import ScriptedModel
from dshsuite.demo.sandbox import Sandbox
from dshsuite.demo.script import Fail, Hang, Say, bash, call
from dshsuite.demo.web import WebDsh
from dshsuite.features.routing.limits import limits_of, upgrade_stored_limits
from tests.support import FLASH, PRO, eventually, faults_of

B1 = {"provider": "backup", "model": "b1"}
DEEPSEEK_FLASH = {"provider": "deepseek-official", "model": FLASH}
COUNT = {"type": "object", "properties": {"names": {"type": "string"}}, "required": ["names"]}


def requests_for(rig, task):
    """The requests of the child that was given `task`."""
    return [request for request in list(rig.model.requests) if task in str(request.messages[0])]


def first_model(rig, task):
    return eventually(lambda: requests_for(rig, task))[0].model


def subagent(task, **route):
    return call("subagent", description="errand", prompt=task, **route)


@pytest.fixture(scope="module")
def _permissive_web(tmp_path_factory):
    with ScriptedModel() as model:
        sandbox = Sandbox(tmp_path_factory.mktemp("permissive"), model)
        sandbox.install()
        sandbox.add_backup_provider()
        selection = {"enabled": True, "allowedModels": [B1, DEEPSEEK_FLASH]}
        sandbox.configure_plugin("subagent-model-selection-settings", selection)
        sandbox.configure_plugin("subagent", {"maxDepth": 3})
        with WebDsh(sandbox) as dsh:
            yield dsh


@pytest.fixture
def permissive(_permissive_web, rig_of):
    """A DSH that authorises two routes for subagents, and lets them nest."""
    rig = rig_of(_permissive_web)
    rig.model.reset()
    rig.configure(tiers={})
    yield rig
    assert faults_of(rig.control.home) == []


def test_parallel_workers_each_start_on_their_own_tier_whatever_the_policy(rig):
    rig.configure(subagents={"policy": "strong"})
    session = rig.dsh.create()
    rig.turn(session, call("tier_worker", task="Task A", tier="strong") + call("tier_worker", task="Task B"))

    assert [(request.model, request.effort) for request in requests_for(rig, "Task A")] == [(PRO, "max")]
    assert [request.model for request in requests_for(rig, "Task B")] == [FLASH]
    assert rig.results(session) == [
        f"Worker on strong (deepseek-official/{PRO}), stop reason: completed\nDone.",
        f"Worker on cheap (deepseek-official/{FLASH}), stop reason: completed\nDone.",
    ]


def test_a_worker_gets_its_schema_filter_and_persona(rig):
    session, names = rig.dsh.create(), "x" * 500
    rig.model.script(bash("echo ran"), call("structured_output", names=names), when="List names")
    limits = {"outputSchema": COUNT, "toolFilter": {"allow": ["read", "glob"], "deny": ["glob"]}}
    rig.turn(session, call("tier_worker", task="List names", persona="You are {{a}} poet.", **limits))

    first, second = requests_for(rig, "List names")
    assert list(first.tools) == ["read", "structured_output"]
    assert "You are {{a}} poet." in first.system
    assert "bash is not available" in second.results[0]
    assert rig.results(session)[0].endswith(f'{{"names": "{names}"}}')


def test_a_filtered_worker_of_a_program_cannot_run_code(rig):
    session = rig.dsh.create(preset="ptc")
    code = 'return (await tools.tier_worker({task: "Only read", toolFilter: {allow: ["read"]}})).stopReason'
    rig.turn(session, call("run_code", code=code, description="Delegate"))
    assert list(requests_for(rig, "Only read")[0].tools) == ["read"]
    assert "completed" in rig.results(session)[0]


def test_a_forked_worker_has_the_history_and_its_own_tier(rig):
    session = rig.dsh.create()
    rig.turn(session, text="The colour is teal")
    assert rig.turn(session, call("tier_worker", task="Recall", tier="strong", provider="fork")) == [
        FLASH,
        PRO,
        FLASH,
    ]
    assert "The colour is teal" in rig.model.requests[-2].user_text


def test_cancelling_the_parent_ends_its_worker(rig):
    session = rig.dsh.create()
    rig.model.script(call("tier_worker", task="Wait for ever"), session=session)
    rig.model.script(Hang(), when="Wait for ever")
    rig.dsh.prompt(session, "Do the work")
    child = eventually(lambda: requests_for(rig, "Wait for ever"))[0].session
    assert child in live_sessions(rig.control)
    rig.dsh.cancel(session)
    eventually(lambda: child not in live_sessions(rig.control))


def test_a_worker_with_bad_arguments_never_starts(rig):
    complaints = {
        "toolFilter": {"toolFilter": ["read"]},
        "bsh": {"toolFilter": {"deny": ["bsh"]}},
        "outputSchema": {"outputSchema": "object"},
        "object": {"outputSchema": {"type": "string"}},
        "maxDepth": {"maxDepth": "1"},
        "depth": {"maxDepth": 0},
        "spawn": {"provider": "deepseek-official"},
    }
    rig.configure(tiers={"effort_failures": 0})  # Refusals in a row would draw an advisor's call.
    session = rig.dsh.create()
    rig.turn(session, *(call("tier_worker", task="Never", **bad) for bad in complaints.values()))

    for complaint, result in zip(complaints, rig.results(session), strict=True):
        assert result.startswith("Error: ")
        assert complaint in result
    assert not requests_for(rig, "Never")


def test_a_worker_uses_its_tiers_chain_and_reports_what_ran(rig):
    rig.configure(tiers={"strong": {"model": PRO, "fallback": [B1]}})
    session, worker = rig.dsh.create(), call("tier_worker", task="Design it", tier="strong")
    rig.model.outages[PRO] = Fail(402)
    assert rig.turn(session, worker) == [FLASH, PRO, "b1", FLASH]
    assert len(requests_for(rig, "Design it")) == 2
    rig.model.outages["b1"] = Fail(400)
    rig.turn(session, worker)

    done, stood_in = rig.results(session)
    assert done.startswith(f"Worker on strong (backup/b1), stop reason: completed\nNote: {PRO} failed (402).")
    assert stood_in.startswith(f"Worker on cheap (deepseek-official/{FLASH}), stop reason: completed")
    assert "b1 failed (400)" in stood_in


def test_a_worker_is_told_to_hand_back_what_needs_strong(rig):
    rig.model.script(call("tier_route", tier="strong"), when="Stay cheap")
    assert rig.turn(rig.dsh.create(), call("tier_worker", task="Stay cheap")) == [FLASH] * 4
    assert "back to your parent" in requests_for(rig, "Stay cheap")[-1].results[0]


def test_a_background_worker_wakes_its_parent(rig):
    session = rig.dsh.create()

    def answer_late(_request):
        eventually(lambda: len(rig.model.of(session)) > 1)
        return Say("Forty-two.")

    rig.model.script(answer_late, when="Think long")
    rig.turn(session, call("tier_worker", task="Think long", tier="strong", background=True))

    eventually(lambda: "Forty-two." in rig.model.of(session)[-1].user_text)
    assert f"in the background on strong (deepseek-official/{PRO})" in rig.results(session)[0]
    assert first_model(rig, "Think long") == PRO


@pytest.mark.parametrize(
    ("mode", "policy", "expected"),
    [
        ("strong", "inherit", PRO),
        ("strong", "cheap", FLASH),
        ("delegated", "strong", PRO),
        ("off", "strong", FLASH),
    ],
)
def test_an_ordinary_child_follows_the_policy_and_then_its_session(rig, mode, policy, expected):
    session, task = rig.dsh.create(), f"Errand under {mode} and {policy}"
    rig.command(session, f"/tier {mode}")
    rig.command(session, f"/tier subagent {policy}")
    rig.turn(session, subagent(task))
    assert first_model(rig, task) == expected
    eventually(lambda: "closing message" in rig.model.of(session)[-1].user_text)


def test_preferences_are_told_once_and_an_unauthorised_one_is_not_used(rig):
    rig.configure(subagents={"routes": [{"task": "review", "tier": "strong"}, {"task": "routine", **B1}]})
    session = rig.dsh.create()
    rig.turn(
        session,
        call("tier_worker", task="Check it", kind="review"),
        call("tier_worker", task="Find it", kind="routine"),
    )

    assert (first_model(rig, "Check it"), first_model(rig, "Find it")) == (PRO, FLASH)
    told = rig.model.of(session)[-1].user_text
    assert told.count("- routine: inherit\n- complex: inherit\n- review: the strong tier") == 1
    assert "the routine preference was not used" in rig.results(session)[1]
    assert "routine: backup/b1 (inactive: subagent model selection is off" in rig.command(session, "/tier")
    rig.configure(subagents={})
    rig.turn(session)
    assert "no longer apply" in rig.model.of(session)[-1].user_text


def test_an_authorised_route_beats_the_policy(permissive):
    rig = permissive
    rig.configure(subagents={"policy": "strong", "routes": [{"task": "routine", "effort": "low", **B1}]})
    session = rig.dsh.create()
    children = subagent("Named b1", **B1) + subagent("Named flash", **DEEPSEEK_FLASH) + subagent("Unnamed")
    rig.turn(session, children, call("tier_worker", task="Preferred", kind="routine"))

    models = [first_model(rig, task) for task in ("Named b1", "Named flash", "Unnamed", "Preferred")]
    assert models == ["b1", FLASH, PRO, "b1"]
    told = rig.model.of(session)[0].user_text
    assert '- routine: {"provider": "backup", "model": "b1", "reasoning_effort": "low"}' in told
    assert "list_subagent_models" in told


def test_depth_and_filter_bind_a_workers_descendants(permissive):
    rig = permissive
    rig.model.script(call("tier_worker", task="Second level", maxDepth=9), when="First level")
    rig.model.script(subagent("Third level"), when="Second level")
    rig.turn(
        rig.dsh.create(), call("tier_worker", task="First level", maxDepth=2, toolFilter={"deny": ["bash"]})
    )

    second = requests_for(rig, "Second level")[-1]
    assert not {"bash", "subagent", "tier_worker"} & second.tools.keys()
    assert "subagent is not available" in second.results[0]
    assert not requests_for(rig, "Third level")


def test_a_worker_keeps_its_tier_and_filter_across_an_engine_restart_and_a_resume(permissive):
    rig, session = permissive, permissive.dsh.create()
    rig.turn(
        session,
        call("tier_worker", task="Stand by", tier="strong", background=True, toolFilter={"allow": ["read"]}),
    )
    child = eventually(lambda: requests_for(rig, "Stand by"))[0].session
    eventually(lambda: child not in live_sessions(rig.control))
    rig.dsh.wait(session)
    (host,) = running_hosts(rig.control)
    psutil.Process(host.engine_pid).kill()
    eventually(lambda: running_hosts(rig.control)[0].engine_pid not in (None, host.engine_pid))

    rig.turn(session, call("send_message", agent_id=child, message="Once more"))
    (resumed,) = eventually(lambda: rig.model.of(child)[1:])
    assert (resumed.model, list(resumed.tools)) == (PRO, ["read"])


def test_a_worker_on_a_model_outside_both_tiers_is_guarded(permissive):
    rig = permissive
    rig.configure(
        subagents={"routes": [{"task": "routine", **B1}]}, guard={"action": "ask", "ask_timeout": 0.1}
    )
    scratch = rig.dsh.sandbox.workspace() / "scratch"
    scratch.mkdir()
    rig.model.script(bash("rm -r scratch$UNSET"), when="Clear out scratch")
    rig.turn(rig.dsh.create(), call("tier_worker", task="Clear out scratch", kind="routine"))

    last = requests_for(rig, "Clear out scratch")[-1]
    assert (last.model, scratch.exists()) == ("b1", True)
    assert "Not run" in last.results[0]


def test_limits_that_version_0_1_stored_gain_the_refusal_and_the_delegating_tools(tmp_path):
    (stored := tmp_path / "worker.json").write_text('{"persona":"Poet","denyTools":["bash"],"maxDepth":1}')
    (tmp_path / "torn.json").write_text("{")
    upgrade_stored_limits(tmp_path)

    task = ChildTask("", "", persona="Poet", deny_tools=("bash",), max_depth=1)
    assert msgspec.json.decode(stored.read_bytes(), type=ChildLimits) == limits_of(task)
