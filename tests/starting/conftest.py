import pytest

from dshsuite.client import HomeControl
from dshsuite.client.background import stop_background
from tests.support import faults_of, write_settings


@pytest.fixture
def no_dsh(sandbox, monkeypatch):
    """A home in which no DSH runs. One that is started in the background reaches only the scripted model."""
    for name, value in sandbox.env.items():
        monkeypatch.setenv(name, value)
    sandbox.install()
    write_settings(sandbox.home)
    yield sandbox
    stop_background(HomeControl(sandbox.home))
    assert faults_of(sandbox.home) == []
