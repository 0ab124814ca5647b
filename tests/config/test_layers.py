"""Layered settings: reading, editing, and files as people really save them."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshsuite.client import HomeControl
from dshsuite.config.edit import UNSET
from dshsuite.config.parse import InvalidSettings, parse
from dshsuite.config.scope import Scope
from dshsuite.errors import Refusal, UsageError
from dshsuite.settings import Settings

COMMENTED = """\
# Top.
tiers:
  mode: off  # for now
  # The planner.
  strong: {provider: backup, model: b1}

# Looks.
ui:
  theme: "light"
"""


@pytest.fixture
def config(control):
    control.home.prepare()
    return control.config


def write(config, text):
    config.home.config_file.write_bytes(text.encode())


def test_each_layer_lies_over_the_one_before(config, tmp_path):
    write(config, f"tiers: {{mode: cheap}}\nprojects:\n  {tmp_path}/a: {{tiers: {{mode: strong}}}}\n")
    inside = Scope(f"{tmp_path}/a/b", "s")
    assert (config.get("tiers.mode", inside), config.source("tiers.mode", inside)) == ("strong", "project")
    assert config.get("tiers.mode", Scope(f"{tmp_path}/ab")) == "cheap"
    config.set("tiers.mode", "off", inside)
    assert (config.get("tiers.mode", inside), config.source("tiers.mode", inside)) == ("off", "session")
    assert config.source("ui.theme", inside) == "default"


def test_sessions_share_their_settings_until_one_has_its_own(config):
    write(config, "tiers: {mode: cheap}")
    one, other = Scope(session="one"), Scope(session="other")
    assert config.settings(one) is config.settings(other)
    config.set("tiers.mode", "strong", one)
    assert [config.get("tiers.mode", scope) for scope in (one, other)] == ["strong", "cheap"]
    config.set("tiers.mode", "off")
    assert [config.get("tiers.mode", scope) for scope in (one, other)] == ["strong", "off"]


def test_a_layer_replaces_a_route_whole(config):
    write(config, "tiers: {strong: {provider: backup, model: b1}}")
    assert config.get("tiers.strong.effort") is None


def test_setting_part_of_a_route_keeps_the_rest_and_undoes_whole(config):
    change = config.set("tiers.strong.effort", "low")
    assert (config.get("tiers.strong.model"), config.get("tiers.strong.effort")) == ("follow-session", "low")
    config.undo(change)
    assert config.source("tiers.strong") == "default"


def test_edits_keep_comments(config):
    write(config, COMMENTED)
    change = config.set("tiers.mode", "auto")
    assert config.home.config_file.read_text() == COMMENTED.replace("off ", "auto")
    config.undo(change)
    assert config.get("tiers.mode") == "off"
    config.set("tiers.strong", UNSET)
    assert config.home.config_file.read_text() == COMMENTED.replace(
        "  strong: {provider: backup, model: b1}\n", ""
    )


def test_a_file_of_comments_keeps_them(config):
    write(config, "# Only this")
    config.set("tiers.mode", "off")
    assert config.home.config_file.read_text() == "# Only this\ntiers:\n  mode: off\n"


@pytest.mark.parametrize(
    "text",
    [
        "\ufefftiers:\r\n\r\n  mode: strong\r\n",
        "Tiers:\n  MODE: Strong  \n",
        "---\nversion: 1\nui:\ntiers:\n  mode: strong\n  cheap:\nprojects:\n",
    ],
)
def test_a_file_as_typed_reads_and_edits_like_a_clean_one(config, text):
    write(config, text)
    assert (config.get("tiers.mode"), config.problems()) == ("strong", [])
    config.set("tiers.mode", "cheap")
    config.set("ui.theme", "light")
    assert (config.get("tiers.mode"), config.problems()) == ("cheap", [])


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("tiers:\n  mod: strong\n", ":2: tiers.mod: unknown key; did you mean mode?"),
        ("\ntiers:\n  cheap: {fallback: [{model: b1}]}\n", ":3: tiers.cheap.fallback"),
        ("tiers:\n\tmode: off\n", ":2:"),
        ("version: 2\n", ":1: version"),
        ("projects:\n  relative: {}\n", ":2: projects.relative"),
        ("- a\n", "mapping"),
        ("#" * 300_000, "longer than"),
        ("a: " + "[" * 5_000, ":1"),
        ("a: &a [x, x]\nb: *a\n", "unknown key"),
    ],
    ids=range(9),
)
def test_an_invalid_file_is_named_and_the_last_good_settings_hold(config, text, named):
    config.set("tiers.mode", "cheap")
    write(config, text)
    after_restart = HomeControl(config.home).config
    assert named in after_restart.problems()[0]
    assert after_restart.get("tiers.mode") == "cheap"
    with pytest.raises(Refusal):
        after_restart.set("ui.theme", "light")
    assert config.home.config_file.read_text() == text


def test_a_bad_value_is_refused_and_nothing_is_written(config):
    with pytest.raises(UsageError, match=r"tiers\.mode"):
        config.set("tiers.mode", "fastest")
    assert not config.home.config_file.exists()


def test_writers_at_once_lose_nothing(config, tmp_path):
    scopes = [Scope(f"{tmp_path}/p{number}") for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda scope: HomeControl(config.home).config.set("tiers.mode", "off", scope), scopes))
    assert {config.get("tiers.mode", scope) for scope in scopes} == {"off"}


@pytest.mark.posix("A link needs a privilege on Windows.")
def test_a_symlinked_file_stays_a_symlink(config, tmp_path):
    (tmp_path / "dotfiles.yaml").write_text("")
    config.home.config_file.symlink_to(tmp_path / "dotfiles.yaml")
    config.set("tiers.mode", "off")
    assert "off" in (tmp_path / "dotfiles.yaml").read_text()


def test_the_cli_reads_and_writes(cli):
    assert cli("config", "set", "tiers.cheap", "{provider: backup, model: b1}").status == 0
    assert cli("config", "get", "tiers.cheap", "--json").json["model"] == "b1"
    assert cli("config", "unset", "tiers.cheap").status == 0
    assert cli("config", "get", "tiers.cheap.model").out == "follow-session\n"
    assert cli("config", "path").out.endswith("config.yaml\n")
    assert "projects" in cli("config", "schema").json["properties"]


PIECES = [
    "tiers",
    "mode",
    "projects",
    "/p",
    "version",
    ":",
    ": ",
    "\n",
    "  ",
    "- ",
    "[",
    "]",
    "{",
    "}",
    "? ",
    "1",
    "~",
    "!!set ",
    "&a ",
    "*a",
    "<<",
    "\0",
]


@pytest.mark.filterwarnings("ignore::ruamel.yaml.error.YAMLWarning")
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_parses_or_is_refused_with_its_line(tmp_path, text):
    try:
        assert isinstance(parse(Settings, tmp_path / "config.yaml", text).own, Settings)
    except InvalidSettings as error:
        assert "config.yaml:" in str(error)  # noqa: PT017


@pytest.mark.parametrize(
    "second",
    ["  /b: *same\n", "  /b:\n    <<: *same\n", "  /b: {<<: *same}\n", "  /B: {tiers: {mode: cheap}}\n"],
)
@pytest.mark.posix("It needs folders that differ only in case.")
def test_a_project_s_edit_changes_no_other_project(config, second):
    write(config, f"projects:\n  /a: &same\n    tiers: {{mode: cheap}}\n{second}  /B/c: *same\n")
    config.set("tiers.mode", "off", Scope("/b"))
    assert [config.get("tiers.mode", Scope(folder)) for folder in ("/a", "/b", "/B/c")] == [
        "cheap",
        "off",
        "cheap",
    ]


def test_two_names_of_one_folder_both_count(config):
    write(config, "projects:\n  ~/a: {guard: {action: ask}}\n  ~/a/: {tiers: {mode: cheap}}\n")
    project = Scope(str(Path.home() / "a"))
    config.set("tiers.mode", "off", project)
    assert [config.get(key, project) for key in ("guard.action", "tiers.mode")] == ["ask", "off"]


@pytest.mark.parametrize("fallback", [{}, {"fallback": []}, {"fallback": [{"provider": "q", "model": "n"}]}])
def test_replacing_a_route_and_undoing_that_keeps_each_comment_once(config, fallback):
    route = "  strong:\n    model: m\n    fallback:\n      - provider: p\n        model: m\n"
    write(config, f"# Top.\n---\ntiers:\n{route}  # Everyday work.\n  cheap: {{model: c}}\n")
    before = config.get("tiers")
    change = config.set("tiers.strong", {"model": "z"} | fallback)
    assert len(config.settings().tiers.strong.fallback) == len(fallback.get("fallback", ()))
    edited = config.home.config_file.read_text()
    assert edited.endswith("  # Everyday work.\n  cheap: {model: c}\n")
    config.undo(change)
    assert config.get("tiers") == before
    for text in (edited, config.home.config_file.read_text()):
        assert (text.count("# Top."), text.count("# Everyday work.")) == (1, 1)


def test_a_tab_is_a_blank_except_in_indentation(config):
    write(config, "tiers:\t\n\t\n  mode:\tcheap\t# why\n")
    assert (config.problems(), config.get("tiers.mode")) == ([], "cheap")
    config.set("guard.action", "ask")
    assert "# why" in config.home.config_file.read_text()
    write(config, "tiers:\n\tmode: strong\n")
    assert "config.yaml:2" in config.problems()[0]
