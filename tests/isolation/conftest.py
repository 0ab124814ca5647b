import pytest

from tests.isolation.support import Project


@pytest.fixture
def project(tmp_path, control):
    control.home.prepare()
    return Project(tmp_path / "shop", control)
