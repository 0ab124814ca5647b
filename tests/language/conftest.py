import pytest

from dshsuite.i18n import use_language


@pytest.fixture(autouse=True)
def _english_afterwards():
    """`dshsuite`, run in this process, chooses the language of all of it."""
    yield
    use_language("en")
