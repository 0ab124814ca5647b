"""Fixtures for tests against the real DSH. Only the model is scripted."""

import os
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, settings

from dshsuite.cli import main
from dshsuite.client import HomeControl
from dshsuite.demo.model import ScriptedModel
from dshsuite.demo.sandbox import OFFLINE, Sandbox
from dshsuite.errors import Refusal
from dshsuite.features.routing.health import RouteHealth
from dshsuite.features.savings.carry.states import CarriedStates
from tests.support import Run, SettledWeb, faults_of, sdk_host, write_settings

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=50,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "posix(reason): skip the test on Windows, and say why")


def pytest_runtest_setup(item):
    marker = item.get_closest_marker("posix")
    if marker and os.name == "nt":
        pytest.skip(*marker.args)


@pytest.fixture(autouse=os.name == "nt")
def _skip_at_a_posix_tool(monkeypatch):
    reasons = {"bash": "DSH has no bash on Windows.", "run_code": "DSH's `run_code` crashes under Wine."}
    follow = ScriptedModel.follow

    def follow_or_skip(model, lines, matches):
        for line in lines if isinstance(lines, list | tuple) else ():
            for tool, _arguments in getattr(line, "calls", ()):
                if tool in reasons:
                    pytest.skip(reasons[tool])
        follow(model, lines, matches)

    monkeypatch.setattr(ScriptedModel, "follow", follow_or_skip)


@pytest.fixture(scope="session", autouse=True)
def _compile_cache(tmp_path_factory):
    """Node keeps DSH's compiled code, which saves a tenth of each boot."""
    os.environ["NODE_COMPILE_CACHE"] = str(tmp_path_factory.mktemp("compiled"))


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path):
    monkeypatch.setenv("DSH_HOME", str(tmp_path / "dsh"))
    monkeypatch.setenv("LANGUAGE", "en")
    for name, value in OFFLINE.items():  # For any DSH that the code under test starts by itself.
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("DEEPSEEK_API_KEY", raising=False)
    monkeypatch.delenv("DSH_SHELL", raising=False)
    monkeypatch.delenv("NO_COLOR", raising=False)


@pytest.fixture
def model():
    with ScriptedModel() as model:
        yield model


@pytest.fixture
def sandbox(tmp_path, model):
    """A home of the test's own, without the adapter."""
    return Sandbox(tmp_path, model)


@pytest.fixture
def control(sandbox):
    return HomeControl(sandbox.home)


@pytest.fixture
def sdk(sandbox):
    """A DSH of the test's own, in the sdk profile, with pro as strong. It starts at its first use."""
    sandbox.install()
    write_settings(sandbox.home)
    with sdk_host(sandbox) as harness:
        yield harness


@pytest.fixture(scope="session")
def _shared_web(tmp_path_factory):
    with ScriptedModel() as model:
        sandbox = Sandbox(tmp_path_factory.mktemp("shared"), model)
        sandbox.install()
        sandbox.add_backup_provider()
        with SettledWeb(sandbox) as dsh:
            yield dsh


@pytest.fixture
def web(_shared_web, monkeypatch):
    """One web profile for all tests, as a boot takes seconds. Settings and scripts start afresh.

    The tiers are flash and pro, which `write_settings` keeps. `default_web` has no settings at all.
    Its `sandbox` and `sandbox.model` are not those of the fixtures above. A test that restarts DSH,
    harms the engine or leaves state that holds for all sessions needs a DSH of its own.
    """
    sandbox = _shared_web.sandbox
    monkeypatch.setenv("DSH_HOME", str(sandbox.home.root))
    sandbox.model.reset()
    write_settings(sandbox.home)
    db = HomeControl(sandbox.home).db
    for tables in (CarriedStates, RouteHealth):
        db.require(tables.schema)
    for table in ("carried", "handed_on", "cooldowns"):
        db.execute(f"DELETE FROM {table}")
    before = faults_of(sandbox.home)
    yield _shared_web
    for session in _shared_web.running():
        with suppress(Refusal):  # A subagent ends with its parent.
            _shared_web.cancel(session)
    assert faults_of(sandbox.home) == before


@pytest.fixture
def default_web(web):
    """`web` with the default settings: both tiers are the session's own model."""
    web.sandbox.home.config_file.unlink()
    return web


@pytest.fixture
def cli(capsys):
    """Run `dshsuite` on the home of `web` if the test uses that, else on the home of `sandbox`."""

    def run(*arguments):
        capsys.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as usage:
            status = usage.code
        return Run(status, *capsys.readouterr())

    return run
