import pytest

from tests.checkpoints.support import Project


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    yield project
    project.store.close()
