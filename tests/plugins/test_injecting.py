"""A plugin's life in the real DSH."""

import json
import shutil
from contextlib import suppress

import psutil
import pytest

from dshsuite.client import HomeControl
from dshsuite.demo.script import call
from dshsuite.demo.web import WebDsh
from dshsuite.features.plugins import api as plugins
from dshsuite.features.plugins.store import PluginStore, Proposal
from dshsuite.home.hosts import read_notes
from dshsuite.i18n import phrase
from tests.plugins.samples import fetch, status_of, use, word_file, write, write_probe
from tests.support import eventually, faults_of, sdk_host


def test_inject_edit_reload_break_and_remove(dsh, home, cli, tmp_path):
    folder = write_probe(tmp_path / "my plugin é")
    assert cli("plugins", "inject", folder).out == "probe is active. Tools: probe.\n"
    assert use(dsh) == "one"

    write(folder, word_file("two"))
    assert cli("plugins", "reload", "PRO").status == 0
    assert use(dsh) == "two"

    write_probe(folder, "three", extra="throw new Error('no good');")
    broken = cli("plugins", "reload", "probe")
    assert broken.status == 1
    assert "no good (index.js:16)\nIts earlier code is still running." in broken.err
    assert use(dsh) == "two"
    (listed,) = cli("plugins", "list", "--json").json
    assert (listed["state"], listed["loads"], listed["failures"]) == ("active", 2, 1)
    assert 100 < listed["schema_size"] < 200

    assert cli("plugins", "remove", "probe").status == 0
    assert use(dsh) is None
    assert cli("plugins", "list", "--json").json == []
    assert list((home.suite / "plugins").iterdir()) == []
    assert (folder / "index.js").exists()


def test_what_a_plugin_writes_beside_its_code_outlasts_its_copy(dsh, cli, tmp_path):
    counts = """
      const fs = await import("node:fs");
      const [log, flag] = ["starts", "flag"].map((n) => new URL(n, import.meta.url));
      fs.appendFileSync(log, "x");
      const wasSet = fs.existsSync(flag);
      wasSet ? fs.rmSync(flag) : fs.writeFileSync(flag, "");
      ctx.on("probe/count", (heard) => heard.push(fs.readFileSync(log, "utf8"), wasSet));
    """
    folder = write_probe(tmp_path / "notes", extra=counts, name="notes")
    for arguments in (("inject", folder), ("reload", "notes"), ("remove", "notes"), ("inject", folder)):
        assert cli("plugins", *arguments).status == 0
    assert use(dsh) == "one,xxx,false"
    assert not (folder / "starts").exists()
    cli("plugins", "remove", "notes")
    shutil.rmtree(dsh.sandbox.home.suite / "plugins" / "data")


@pytest.mark.parametrize(
    ("verb", "needs"),
    [
        ("inject", {"peerDependencies": {"@deepseek-ai/dsh-tools": "<0.1.0"}}),
        ("install", {"engines": {"dsh": "^0.0.1"}}),
    ],
)
def test_a_plugin_for_another_dsh_is_refused_with_dshs_reason(dsh, home, cli, tmp_path, verb, needs):
    refused = cli("plugins", verb, write_probe(tmp_path / "old", version="1.0.0", **needs))
    assert (refused.status, "probe@1.0.0 is incompatible with dsh" in refused.err) == (1, True)
    assert (use(dsh), status_of(home)) == (None, None)
    write_probe(tmp_path / "old", version="1.0.0", engines={"dsh": ">=0.1.0"})
    assert cli("plugins", "inject", tmp_path / "old").status == 0


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"extra": "const = 1;"}, "Unexpected token '=' (index.js:16)"),
        ({"extra": "return new Promise(() => {});"}, "did not finish starting"),
        ({"extra": "Promise.reject('stray');"}, "stray"),
        ({"extra": "} inject.push('nowhere'); {"}, "waits for the service nowhere"),
        ({"main": "lib/word.js"}, "no apply function"),
        ({"exports": "./gone.js"}, "gone.js"),
    ],
)
def test_a_failed_reload_leaves_the_old_code_running(dsh, home, cli, tmp_path, change, reason):
    cli("plugins", "inject", write_probe(tmp_path / "probe"))
    if "finish" in reason:
        cli("config", "set", "plugins.deadline", "1")
    write_probe(tmp_path / "probe", "two", **change)
    refusal = cli("plugins", "reload", "probe")
    assert reason in refusal.err
    assert str(home.suite) not in refusal.err
    assert use(dsh) == "one"


def test_100_reloads_leave_one_tool_and_one_listener(dsh, home, cli, tmp_path):
    control, folder = HomeControl(home), write_probe(tmp_path / "probe")
    plugins.inject(control, str(folder))
    for number in range(100):
        write(folder, word_file(number))
        plugins.reload(control, "probe")
    assert use(dsh) == "99"
    assert [tool["name"] for tool in dsh.sandbox.model.requests[-1].body["tools"]].count("probe") == 1
    assert len(list((home.suite / "plugins").glob("*/*"))) == 1


def test_commonjs_conditional_exports_dependencies_and_a_bom(dsh, cli, tmp_path):
    manifest = {"name": "@me/both", "exports": {".": {"types": "./x.d.ts", "import": "./out/main.mjs"}}}
    folder = write_probe(tmp_path / "both")
    write(
        folder,
        {
            "package.json": "\ufeff" + json.dumps(manifest, indent=1).replace("\n", "\r\n"),
            "out/main.mjs": (folder / "index.js").read_text().replace("./lib/word.js", "../word.cjs"),
            "word.cjs": "exports.word = require('dep') + typeof require('@deepseek-ai/cordis').Service;",
            "node_modules/dep/index.js": "module.exports = 'a ';",
        },
    )
    assert cli("plugins", "inject", folder).err == ""
    assert use(dsh) == "a function"
    cli("plugins", "remove", "both")
    assert (folder / "node_modules/dep/index.js").exists()


def test_routes_that_a_plugin_forgot_go_with_it(dsh, cli, tmp_path):
    route = (
        "ctx.get('webServer').register({kind: 'exact', path: '/word', handler: (_, out) => out.end(word)});"
    )
    cli("plugins", "inject", write_probe(tmp_path / "probe", "alpha", route))
    write(tmp_path / "probe", word_file("beta"))
    assert "outside ctx.effect: /word" in cli("plugins", "reload", "probe").out
    assert fetch(dsh, "/word") == "beta"
    cli("plugins", "remove", "probe")
    assert fetch(dsh, "/word") != "beta"


@pytest.mark.parametrize(
    "fault",
    [
        "ctx.on('agent/created', () => { setTimeout(() => { throw new Error('late'); }); });",
        "ctx.on('agent/request', () => { throw new Error('late'); });",
        "setTimeout(() => process.getBuiltinModule('fs').createReadStream('late'), 300);",
    ],
)
def test_a_stray_error_stops_the_plugin_and_not_dsh(dsh, home, cli, tmp_path, fault):
    cli("plugins", "inject", write_probe(tmp_path / "probe", extra=fault))
    dsh.run(dsh.create(), "Hello")
    eventually(lambda: status_of(home).state == "quarantined")
    assert "late" in status_of(home).error
    assert use(dsh) is None


def test_a_scaffold_loads_with_its_browser_half(dsh, cli, tmp_path):
    assert cli("plugins", "new", tmp_path / "my-kit", "--form", "hybrid").status == 0
    assert "is not empty" in cli("plugins", "new", tmp_path / "my-kit").err
    assert "browser half is being served" in cli("plugins", "inject", tmp_path / "my-kit").out
    assert "browser half is being served" in cli("plugins", "reload", "my-kit").out
    assert use(dsh, "my_kit_greet", who="Ada") == "Hello, Ada."
    assert "my-kit is running" in fetch(dsh, "/api/my_kit/status")
    assert "my-kit" in fetch(dsh, "/")
    cli("plugins", "remove", "my-kit")
    assert "my-kit" not in fetch(dsh, "/")


def test_installing_hands_the_plugin_to_dsh_and_removal_undoes_it(dsh, home, cli, tmp_path):
    profile = home.root / "profiles" / "web"
    before = (profile / "cordis.patch.yml").read_text(), sorted(profile.iterdir())
    folder = write_probe(tmp_path / "probe", extra="} import '@deepseek-ai/cordis'; {")
    assert cli("plugins", "install", folder).err == ""
    assert (status_of(home).state, use(dsh)) == ("installed", "one")
    assert cli("plugins", "remove", "probe").out == "probe is removed.\n"
    assert use(dsh) is None
    assert ((profile / "cordis.patch.yml").read_text(), sorted(profile.iterdir())) == before


def test_removal_from_a_copied_home_spares_the_original(dsh, home, cli, tmp_path):
    cli("plugins", "install", write_probe(tmp_path / "probe"))
    copy = shutil.copytree(home.root, tmp_path / "copy", symlinks=True)
    assert str(home.root) not in (copy / "profiles" / "web" / "cordis.patch.yml").read_text()
    assert cli("plugins", "remove", "probe", "--home", copy).status == 0
    kept = [(root / "profiles" / "web" / "local-plugins").exists() for root in (home.root, copy)]
    assert (kept, use(dsh)) == ([True, False], "one")


def test_a_plugin_that_does_not_start_from_the_profile_stays_injected(dsh, home, cli, tmp_path):
    cli("config", "set", "plugins.deadline", "2")
    fails = "if (import.meta.url.includes('local-plugins')) throw new Error('not from here');"
    assert "It stays injected" in cli("plugins", "install", write_probe(tmp_path / "probe", extra=fails)).err
    assert (status_of(home).state, use(dsh)) == ("active", "one")


def test_names_must_be_unambiguous_and_folders_distinct(dsh, cli, tmp_path):
    for name in ("kit-a", "kit-b"):
        cli("plugins", "new", tmp_path / name)
        cli("plugins", "inject", tmp_path / name)
    assert "kit could be kit-a, kit-b" in cli("plugins", "remove", "kit").err
    assert "No injected plugin" in cli("plugins", "remove", "dshsuite").err
    assert "comes from" in cli("plugins", "inject", write_probe(tmp_path / "other", name="kit-a")).err
    assert len(cli("plugins", "list", "--json").json) == 2


def test_the_self_test_passes(dsh, cli):
    result = cli("plugins", "self-test")
    assert (result.status, result.out.count("ok ")) == (0, 6), result.out


def test_in_the_sdk_profile_and_across_a_restart(sandbox, model, cli, tmp_path):
    def word(harness):
        model.script(lambda asked: call("probe") if "probe" in asked.tools else None)
        harness.run("Go")
        return model.requests[-1].results[-1] if "probe" in model.requests[-1].tools else None

    sandbox.install()
    cli("config", "set", "plugins.reload_on_save", "false")
    folder = write_probe(tmp_path / "probe")
    with sdk_host(sandbox) as harness:
        assert word(harness) is None
        cli("plugins", "inject", folder)
        assert word(harness) == "one"
        write(folder, word_file("two"))
        cli("plugins", "reload", "probe")
        write_probe(folder, "three", extra="throw 1;")
        assert cli("plugins", "reload", "probe").status == 1
        assert word(harness) == "two"
    assert status_of(sandbox.home).state == "stopped"
    with sdk_host(sandbox) as harness:
        harness.run("Start")
        eventually(lambda: status_of(sandbox.home).state == "active")
        assert word(harness) == "two"
        cli("plugins", "remove", "probe")
        assert word(harness) is None
    assert list((sandbox.home.suite / "plugins").iterdir()) == []
    assert faults_of(sandbox.home) == []


def test_a_plugin_that_ended_dsh_is_quarantined_and_one_that_runs_outlives_the_engine(sandbox, cli, tmp_path):
    sandbox.install()
    folder = write_probe(tmp_path / "probe", extra="ctx.on('probe/count', () => process.exit(3));")
    with WebDsh(sandbox) as dsh:
        cli("plugins", "inject", folder)
        cli("plugins", "new", tmp_path / "page", "--form", "ui-panel")
        cli("plugins", "inject", tmp_path / "page")
        sandbox.model.script(call("probe"))
        with suppress(OSError):  # DSH may end before it has answered.
            dsh.prompt(dsh.create(), "Go")
        assert dsh.process.wait(30) == 3
    store = PluginStore(HomeControl(sandbox.home).db)
    store.propose(Proposal("left", "session", ended := dsh.process.pid, phrase("load"), "code", 0))
    with WebDsh(sandbox) as dsh:
        eventually(lambda: status_of(sandbox.home).state == "quarantined")
        assert store.proposals({ended}) == []
        assert use(dsh) is None
        eventually(lambda: status_of(sandbox.home, "page").in_browser and fetch(dsh, "/api/page/status"))
        write_probe(folder, "mended")
        cli("plugins", "reload", "probe")
        assert use(dsh) == "mended"

        engine = read_notes(sandbox.home)[-1].engine_pid
        psutil.Process(engine).kill()
        eventually(lambda: read_notes(sandbox.home)[-1].engine_pid not in (None, engine))
        assert use(dsh) == "mended"
        write_probe(folder, "saved")
        eventually(lambda: use(dsh) == "saved")
