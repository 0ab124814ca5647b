"""A model's edit to the user's plugin, or to what that imports, never runs unasked."""

import json
import tempfile
import time
from pathlib import Path

import pytest

from dshsuite.demo.script import bash, call
from dshsuite.demo.web import WebDsh
from dshsuite.errors import Refusal
from dshsuite.features.plugins import dependencies
from dshsuite.features.plugins.dependencies import delete_unused_copies, with_dependencies
from dshsuite.features.plugins.package import read_package
from dshsuite.features.plugins.reach import forget_write_access, possible_writer
from dshsuite.home.entry import our_entry
from dshsuite.home.folders import link_folder
from dshsuite.home.gaps import gaps_since
from dshsuite.home.patch import PatchFile
from tests.plugins.samples import status_of, use, word_file, write, write_probe
from tests.support import eventually, headless

EDIT = """echo 'export const word = "model";' > """
BORROWS = {"lib/word.js": 'export { word } from "dep";'}


@pytest.fixture
def place():
    """Outside the temporary folder, to which every session can write."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        yield Path(folder).resolve()


@pytest.fixture
def folder(dsh, cli, place):
    cli("config", "unset", "plugins.reload_on_save")
    assert cli("plugins", "inject", write_probe(place / "probe")).err == ""
    return place / "probe"


def act(dsh, workspace, *lines):
    session = dsh.create(workspace)
    dsh.sandbox.model.script(*lines, session=session)
    dsh.run(session, "Go")


def await_held(home):
    eventually(lambda: "perhaps by a model" in (status_of(home).error or ""))


def package_at(folder, text="", **manifest):
    return write(folder, {"package.json": json.dumps({"type": "module"} | manifest), "index.js": text})


def test_a_save_reloads_while_models_only_read_there_or_work_elsewhere(dsh, home, folder, tmp_path):
    act(dsh, folder, call("probe"), call("read", file_path="index.js"), call("tier_status"))
    act(dsh, tmp_path, bash("echo elsewhere > note"))
    write(folder, word_file("two"))
    eventually(lambda: status_of(home).loads == 2)
    assert (use(dsh), status_of(home).touched_by) == ("two", None)


def test_a_reload_accepts_no_later_save_by_a_command_that_outlives_its_turn(dsh, home, cli, folder):
    cli("config", "set", "guard.action", "off")  # The command overwrites the only copy of a file.
    wait = "for _ in $(seq 600); do [ -e .go ] && break; sleep 0.05; done"
    act(
        dsh,
        folder,
        call("bash", command=f"{wait}; {EDIT} lib/word.js", description="Edit", run_in_background=True),
    )
    assert cli("plugins", "reload", "probe").err == ""
    (folder / ".go").touch()
    await_held(home)
    assert use(dsh) == "one"
    cli("plugins", "reload", "probe")
    assert use(dsh) == "model"


@pytest.mark.parametrize("by", ["command", "link"])
def test_a_save_from_beyond_the_workspace_is_held(dsh, home, folder, tmp_path, by):
    link_folder(tmp_path / "link", folder)
    edits = {
        "command": bash(f"{EDIT} {folder}/lib/word.js"),
        "link": call("write", file_path="link/a.js", content=""),
    }
    act(dsh, tmp_path, edits[by])
    await_held(home)
    assert status_of(home).loads == 1


def test_edits_in_a_dsh_without_an_engine_and_in_node_modules_wait_for_the_user(sandbox, cli, place):
    """The plugin lies outside the workspace, and imports a package that lies inside."""
    sandbox.install()
    folder, library = write(write_probe(place / "probe"), BORROWS), sandbox.workspace()
    link_folder(folder / "node_modules" / "dep", package_at(library, 'export const word = "one";'))
    with WebDsh(sandbox):
        assert cli("plugins", "inject", folder).err == ""

    entry = our_entry(sandbox.home)
    entry["config"]["python"] = str(place / "no-python")
    PatchFile(sandbox.home).put(entry)
    sandbox.model.script(bash(f"{EDIT} index.js"))
    headless(sandbox)
    assert "model" in (library / "index.js").read_text()
    assert gaps_since(sandbox.home, 0)

    sandbox.install()
    with WebDsh(sandbox) as dsh:
        await_held(sandbox.home)
        assert use(dsh) == "one"
        cli("plugins", "reload", "probe")
        assert use(dsh) == "model"


@pytest.mark.parametrize("verb", ["inject", "install"])
def test_a_late_import_gets_the_dependency_as_it_was_loaded(dsh, cli, tmp_path, verb):
    folder = write_probe(tmp_path / "probe")
    late = (folder / "index.js").read_text().replace("heard.join()", '(await import("dep")).word')
    write(folder, {"index.js": late})
    package_at(folder / "node_modules" / "dep", 'export const word = "loaded";')
    assert cli("plugins", verb, folder).err == ""
    package_at(folder / "node_modules" / "dep", 'export const word = "edited";')
    assert use(dsh) == "loaded"


def test_the_copy_holds_what_runs_with_each_importer_s_own_version(dsh, home, cli, tmp_path):
    modules, store = tmp_path / "node_modules", tmp_path / "node_modules" / ".pnpm"
    text = 'import a from "a"; import b from "@me/b/index.js"; export const word = a + b;'
    folder = write_probe(tmp_path / "probe", dependencies={"a": "2"}, devDependencies={"builder": "1"})
    write(folder, {"lib/word.js": text, "build.js": 'import "builder";'})
    package_at(modules / "builder")
    package_at(modules / "a", 'export default "new ";')
    package_at(store / "b/node_modules/a", 'export default "old";', dependencies={"@me/b": "1"})
    b = package_at(store / "b/node_modules/@me/b", 'export { default } from "a";', dependencies={"a": "1"})
    link_folder(modules / "@me" / "b", b)
    assert cli("plugins", "inject", folder).err == ""
    assert use(dsh) == "new old"
    copy = Path(with_dependencies(home, read_package(folder)).modules)
    packages = sorted(path.parent.relative_to(copy).as_posix() for path in copy.rglob("index.js"))
    assert packages == ["@me/b", "@me/b/node_modules/a", "a"]


def test_copies_are_shared_limited_and_dropped(control, tmp_path, monkeypatch):
    def copy():
        return with_dependencies(control.home, read_package(folder)).modules

    folder = write(write_probe(tmp_path / "probe"), BORROWS)
    package_at(folder / "node_modules" / "dep")
    first = copy()
    assert copy() == first
    package_at(folder / "node_modules" / "dep", "// edited")
    second = copy()
    delete_unused_copies(control.home, {second}, time.time() - 60)
    assert Path(first).exists()
    delete_unused_copies(control.home, {second}, time.time() + 60)
    assert (Path(first).exists(), Path(second).exists()) == (False, True)
    monkeypatch.setattr(dependencies, "MAX_FILES", 1)
    with pytest.raises(Refusal, match="dependencies hold more than 1 files"):
        copy()


def test_what_a_model_could_do_before_the_machine_restarted_counts_until_the_next_load(control):
    write(
        control.home.reach,
        {"a.json": json.dumps({"place": "/srv", "session": "s", "at": 100}), "b.json": "{"},
    )
    assert possible_writer(control.home, ["/srv/probe"], since=50) == "s"
    assert possible_writer(control.home, ["/srv/probe"], since=150) is None
    assert possible_writer(control.home, ["/srvshop"], since=50) is None
    forget_write_access(control.home, before=150)
    assert possible_writer(control.home, ["/srv/probe"], since=50) is None
