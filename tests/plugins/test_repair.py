"""`doctor --fix`."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshsuite.demo.web import WebDsh
from dshsuite.errors import Refusal
from dshsuite.features.plugins.repair import syntax
from dshsuite.features.plugins.repair.examine import examine
from dshsuite.home import yamltext
from tests.plugins.samples import use, write, write_probe

BASE = ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-web-app"]


def insert(entry_id, name="pkg", more=""):
    return f"- insert:\n    - id: {entry_id}\n      name: {name}\n{more}"


@pytest.fixture
def profile(sandbox):
    """Writes the web profile, with bundles given as their patch texts."""
    sandbox.install()
    folder = sandbox.home.root / "profiles" / "web"

    def make(patch="[]\n", bundles=(), dependencies=None):
        manifest = {
            "dependencies": dependencies or {},
            "dsh": {"profile": {"bundles": [*BASE, *dict(bundles)]}},
        }
        write(folder, {"package.json": json.dumps(manifest), "cordis.patch.yml": patch})
        for name, rows in dict(bundles).items():
            package = {"name": name, "version": "1.0.0", "dsh": {"bundle": {"patch": "rows.yml"}}}
            write(folder / "node_modules" / name, {"package.json": json.dumps(package), "rows.yml": rows})
        return folder

    return make


def test_a_manifest_with_a_byte_order_mark_or_without_dshs_bundles_is_mended(sandbox, profile, cli):
    manifest = profile(bundles={"extra": "[]"}) / "package.json"
    sound = manifest.read_text()
    for broken, said in (
        ("\ufeff" + sound, "byte order mark"),
        (sound.replace(f'"{BASE[0]}", ', ""), BASE[0]),
    ):
        manifest.write_text(broken, encoding="utf-8")
        report = cli("doctor")
        assert (report.status, said in report.out) == (1, True)
        assert cli("doctor", "--fix").status == 0
        assert json.loads(manifest.read_text(encoding="utf-8")) == json.loads(sound)


@pytest.mark.parametrize("text", ["[]", "null", '{"dsh": 1}', '{"dsh": {"profile": {"bundles": "one"}}}'])
def test_a_manifest_of_another_shape_is_an_error(sandbox, profile, text):
    (profile() / "package.json").write_text(text)
    assert [(fault.check, fault.level) for fault in examine(sandbox.home).faults] == [("profile", "error")]


@pytest.mark.parametrize(
    ("file", "text", "said"),
    [
        ("package.json", None, "not installed"),
        ("package.json", "{}", "no dsh.bundle"),
        ("package.json", "\ufeff{}", "byte order mark"),
        ("rows.yml", None, "rows.yml cannot be read"),
        ("rows.yml", "- [", "not valid YAML"),
    ],
)
def test_a_bundle_that_dsh_skips_is_reported(sandbox, profile, file, text, said):
    bundle = profile(bundles={"extra": "[]"}) / "node_modules" / "extra"
    (bundle / file).unlink()
    write(bundle, {file: text} if text else {})
    (fault,) = examine(sandbox.home).faults
    assert said in fault.text


def test_a_stub_of_one_of_dshs_own_bundles_is_no_fault(sandbox, profile):
    write(profile().parent / "node_modules" / BASE[0], {"package.json": "{}"})
    assert examine(sandbox.home).faults == []


def test_another_encoding_is_a_fault_only_outside_comments_and_is_never_rewritten(sandbox, profile, cli):
    patch = profile() / "cordis.patch.yml"
    comment = "# 我的设置\n".encode("gbk")
    sandbox.home.patch_file.write_bytes(comment + sandbox.home.patch_file.read_bytes())
    patch.write_bytes(comment + b"[]\n")
    assert (cli("doctor").status, cli("install").status, examine(sandbox.home).faults) == (0, 0, [])
    patch.write_bytes("- id: a\n  config: {name: 名字}\n".encode("gbk"))
    assert "garbled" in cli("doctor").out
    for broken in (comment + b"- [\n", "- id: a\n".encode("utf-16")):
        patch.write_bytes(broken)
        assert "Save it as UTF-8" in " ".join(cli("doctor", "--fix").out.split())
        assert patch.read_bytes() == broken


def test_a_dsh_that_cannot_boot_boots_after_the_fix_and_undo_is_exact(sandbox, profile, cli, tmp_path):
    old, new = (write_probe(tmp_path / word, word) / "index.js" for word in ("old", "new"))
    patch = profile() / "cordis.patch.yml"
    broken = f"\ufeff# mine\n[]\n{insert('p', old)}{insert('p', new)}- id: [oops\n".replace(
        "\n", "\r\n"
    ).encode()
    patch.write_bytes(broken)
    with pytest.raises(Refusal, match="did not start"), WebDsh(sandbox):
        pass

    preview = cli("doctor", "--dry-run")
    assert (preview.status, patch.read_bytes()) == (1, broken)
    assert "\n-[]\n" in preview.out
    fixed = cli("doctor", "--fix")
    assert fixed.status == 0
    assert fixed.out.index("+# - id: [oops") < fixed.out.index("Mended.")
    with WebDsh(sandbox) as dsh:
        assert use(dsh) == "new"

    assert cli("doctor", "--undo").status == 0
    assert patch.read_bytes() == broken
    assert "no repair to undo" in cli("doctor", "--undo").err


def test_undo_keeps_what_was_edited_since(profile, cli):
    patch = profile("# nothing\n") / "cordis.patch.yml"
    cli("doctor", "--fix")
    assert patch.read_text() == "# nothing\n[]\n"
    patch.write_text("- id: later\n")
    assert "was edited after the repair" in cli("doctor", "--undo").err
    assert patch.read_text() == "- id: later\n"


def test_overrides_comments_and_tags_are_no_duplicates(sandbox, profile):
    rest = "# keep\n- id: a\n  config: {n: !!js 1 + 1}\n- id: a\n  disabled: true\n"
    folder = profile(insert("a", "first") + insert("a", "last") + rest)
    assert examine(sandbox.home).texts == {folder / "cordis.patch.yml": insert("a", "last") + rest}


def test_a_row_that_repeats_a_bundle_s_becomes_an_override(sandbox, profile):
    profile(insert("a", more="      config: {n: !!js 1 + 1}\n"), {"kit": insert("a") + insert("b")})
    assert list(examine(sandbox.home).texts.values()) == ["- id: a\n  config: {n: !!js 1 + 1}\n"]


def test_the_home_s_row_wins_over_a_profile_s(sandbox, profile):
    folder = profile(insert("dshsuite"))
    assert examine(sandbox.home).texts == {folder / "cordis.patch.yml": "[]\n"}


def test_a_bundle_goes_only_if_nothing_of_it_runs(sandbox, profile):
    folder = profile(bundles={"old": insert("a"), "new": insert("a") + insert("b")})
    manifest = json.loads(examine(sandbox.home).texts[folder / "package.json"])
    assert manifest["dsh"]["profile"]["bundles"] == [*BASE, "new"]

    profile(bundles={"new": insert("a") + insert("b"), "old": insert("a")})
    plan = examine(sandbox.home)
    assert plan.texts == {}
    assert ["Only the later one runs" in fault.advice for fault in plan.faults] == [True]


def test_links_are_healthy_mended_or_beyond_repair(profile, cli, tmp_path):
    names = ("healthy", "@me/missing", "dangling", "astray", "real", "gone")
    sources = {name: tmp_path / "src" / name for name in names}
    modules = profile(dependencies={name: f"link:{path}" for name, path in sources.items()}) / "node_modules"
    for name in names[:-1]:
        sources[name].mkdir(parents=True)
    write(modules, {"real/mine.js": "keep"})
    links = {
        "healthy": sources["healthy"],
        "astray": sources["healthy"],
        "dangling": "void",
        "orphan": "void",
    }
    for name, target in links.items():
        (modules / name).symlink_to(target)

    findings = cli("doctor", "--fix", "--json").json["findings"]
    assert [Path(each["text"].split()[0]).name for each in findings if each["check"] == "link"] == [
        "real",
        "gone",
    ]
    assert all((modules / name).resolve() == sources[name] for name in names[:4])
    assert (modules / "real/mine.js").read_text() == "keep"
    assert not (modules / "orphan").is_symlink()
    cli("doctor", "--undo")
    assert {name: str((modules / name).readlink()) for name in links} == {k: str(v) for k, v in links.items()}
    assert not (modules / "@me/missing").is_symlink()


def test_plugins_that_would_fight_ours_are_reported_unless_disabled(sandbox, profile):
    bundles = {"dsh-tier-router": insert("tier"), "dsh-graded-mode": insert("graded")}
    profile(insert("x", '"@some/dsh-super-injector"') + "- id: graded\n  disabled: true\n", bundles)
    plan = examine(sandbox.home)
    assert [fault.text.split()[0] for fault in plan.faults] == ["dsh-tier-router", "dsh-super-injector"]
    assert plan.show() == ""


SOUND = ["- id: a\n", "- id: b\n  config: {x: !!js 1}\n", insert("c"), "# note\n", "\n"]
UNSOUND = ["[]\n", "- id: [x\n", "- word\n", "- id: 'open\n", "- insert: 3\n", "- {a: 1, a: 2}\n", "-\n"]


@given(st.lists(st.sampled_from(SOUND + UNSOUND), max_size=6))
def test_any_mix_of_rows_is_mended_and_the_sound_ones_stay(rows):
    text, path = "".join(rows), Path("patch.yml")
    if syntax.problem_of(path, text):
        mended = syntax.mended(path, text)
        assert syntax.problem_of(path, mended) is None
        assert len(yamltext.load(mended)) == sum(row in SOUND[:3] for row in rows)


def test_tabs_that_dsh_accepts_are_no_fault(sandbox, profile):
    profile("- id:\tllm-retry\t\n\t\n  config: {}\t# as it was\n")
    assert examine(sandbox.home).faults == []


@pytest.mark.parametrize("text", ["- {id: a, config: {size: !!int large}}\n", "[" * 3_000, "- id: a\n...\n"])
def test_an_odd_patch_file_gets_a_message_and_stays(sandbox, cli, text):
    sandbox.home.patch_file.write_text(text)
    with pytest.raises(Refusal, match=r"cordis\.patch\.yml"):
        sandbox.install()
    assert cli("doctor").status == 1
    assert sandbox.home.patch_file.read_text() == text
