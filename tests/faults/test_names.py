"""Messages cross the wire by name, so each name has one meaning, known at both ends."""

import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

import dshsuite
from dshsuite.contracts.declarations import command, on
from dshsuite.contracts.feature import Feature
from dshsuite.contracts.hosts import running_hosts
from dshsuite.contracts.messages import Hook, HostCall
from dshsuite.engine.server import Engine
from dshsuite.home import entry
from tests.support import PRO, eventually, faults_of, sdk_host, write_settings

PACKAGE = Path(dshsuite.__file__).parent
JAVASCRIPT = "".join(file.read_text() for file in PACKAGE.rglob("*.mjs"))
SERVED = Counter(re.findall(r'\bserve\w*\(\s*"(\w+)"', JAVASCRIPT))
PROTOCOL_TOPICS = {
    "Hello",
    "Ping",
    "Cancel",
    "Leaving",
    "AgentOpened",
    "AgentClosed",
    "RunTool",
    "RunCommand",
}


@pytest.fixture
async def engine(sandbox):
    return Engine(sandbox.home, output=None)


def test_the_adapter_sends_only_hooks_that_a_feature_handles(engine):
    topics = set(re.findall(r'"((?:[A-Z][a-z]+)+)(?<!Error)"', JAVASCRIPT))
    assert topics - SERVED.keys() - engine.bus.hooks.keys() == PROTOCOL_TOPICS


def test_each_host_call_is_served_exactly_once(engine):
    defined = Counter(call.__name__ for call in HostCall.__subclasses__())
    assert defined == SERVED
    assert set(SERVED.values()) == {1}


class Step(Hook[None], frozen=True):
    """Not the `Step` of the contracts."""


class SecondStep(Feature):
    @on(Step)
    async def handle(self, _agent, _step):
        pass


class SecondCommand(Feature):
    @command("tier", "Another")
    async def handle(self, _agent, _text):
        return ""


@pytest.mark.parametrize(("feature", "name"), [(SecondStep, "Step"), (SecondCommand, "tier")])
def test_a_name_cannot_be_declared_twice(engine, feature, name):
    with pytest.raises(ValueError, match=f"{name} is declared twice"):
        engine.bus.add(feature(engine.services))


def test_a_new_bridge_is_found_and_its_mistakes_cost_it_alone(sandbox, model, control, monkeypatch, tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / "package", ignore=shutil.ignore_patterns("*.py", "*.pyc"))
    mistakes = {
        "greedy": 'engine.serve("Deliver", () => {})',
        "misspelt": 'engine.onWelcome(() => engine.tell("NoSuchHook", undefined))',
    }
    for feature, code in mistakes.items():
        folder = copy / "features" / feature
        folder.mkdir()
        (folder / "bridge.mjs").write_text(f"export const connect = ({{ engine }}) => {code};")
    monkeypatch.setattr(entry, "ADAPTER", copy / "adapter" / "index.mjs")
    sandbox.install()
    write_settings(sandbox.home, "tiers: {mode: strong}")
    with sdk_host(sandbox) as dsh:
        dsh.run("Work.")
        (host,) = running_hosts(control)
        (fault,) = eventually(lambda: faults_of(sandbox.home))

    assert host.missing == {"greedy": "The host call Deliver is served twice."}
    assert "No feature handles the hook NoSuchHook." in fault
    assert model.requests[-1].model == PRO
