"""The built wheel, outside the checkout. `scripts/check_packaging.py` tries every installer."""

import sysconfig
import venv
from zipfile import ZipFile

import pytest

from scripts.check_packaging import PROGRAMS, ROOT, build_wheel, run, use_and_remove


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build_wheel(ROOT, tmp_path_factory.mktemp("wheel"))


def test_every_file_of_the_packages_is_in_the_wheel(wheel):
    places = {"core/dshsuite": "dshsuite", "tui/dshsuite_tui": "dshsuite_tui", "themes": "dshsuite_themes"}
    expected = {
        f"{package}/{path.relative_to(ROOT / folder).as_posix()}"
        for folder, package in places.items()
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
    }
    with ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected


def test_it_works_from_a_path_with_spaces_and_dsh_outlives_its_removal(wheel, sandbox):
    place = sandbox.folder / "my environment"
    venv.create(place, symlinks=PROGRAMS == "bin")
    # Our own dependencies, so that the test needs no network.
    next(place.glob("**/site-packages")).joinpath("borrowed.pth").write_text(sysconfig.get_path("purelib"))

    def install():
        options = ("--no-index", "--no-deps", "--no-compile", "--ignore-installed")
        run(place / PROGRAMS / "python", "-m", "pip", "install", *options, wheel, cwd=place)
        return place / PROGRAMS

    use_and_remove(install, place, sandbox)
