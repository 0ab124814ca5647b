import pytest

from dshsuite.client import HomeControl
from dshsuite.features.plugins import api as plugins


@pytest.fixture
def dsh(web):
    """The shared web profile, which gets back without any plugin."""
    control = HomeControl(web.sandbox.home)
    control.config.set("plugins.reload_on_save", False)
    yield web
    for plugin in plugins.overview(control).plugins:
        plugins.remove(control, plugin.name)


@pytest.fixture
def home(dsh):
    return dsh.sandbox.home
