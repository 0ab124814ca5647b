"""A second provider on the loopback address, and a terminal in which no key is exported."""

import io

import pytest

from dshsuite.demo.model import ScriptedModel
from tests.providers.support import KEY


@pytest.fixture(autouse=True)
def _terminal(monkeypatch, sandbox):
    """A DSH that a command starts inherits this environment."""
    for name in ("DEEPSEEK_API_KEY", "BACKUP_KEY"):
        monkeypatch.delenv(name, raising=False)
        del sandbox.env[name]
    for name, value in sandbox.env.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def acme():
    with ScriptedModel() as acme:
        acme.served, acme.key = {"m1", "m2"}, KEY
        yield acme


@pytest.fixture
def add(cli, monkeypatch):
    """Run `providers add` with `key` on stdin."""

    def run(key, *arguments):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(key.encode())))
        return cli("providers", "add", *arguments)

    return run
