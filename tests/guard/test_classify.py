"""The classifier, by spelling alone. No command here is ever run."""

import json
import os
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshsuite.features.guard.classify import GuardedCall, classify
from dshsuite.features.guard.paths import Place
from dshsuite.features.guard.rules import rulebook
from dshsuite.features.guard.settings import GuardSettings
from dshsuite.features.guard.wording import read_review
from tests.guard.labelled import PLACE, cases

WINDOWS = Place("C:/Users/me/app", "C:/Users/me/app", "C:/Users/me", "C:/Users/me/.dsh")
CASES = [case for case in cases() if os.name != "nt" or not re.search("/(tmp|dev)/", case.command)]
"""On Windows those paths lie on the current drive, like any other."""
BASH = [case for case in CASES if case.tool == "bash" and case.expected != "unclear"]


def find(command, tool="bash", place=PLACE, **settings):
    arguments = {"command": command} if isinstance(command, str) else command
    return classify(GuardedCall(tool, arguments, place), GuardSettings(**settings), by_spelling=True)


def rule(*arguments, **settings):
    return (finding := find(*arguments, **settings)) and finding.rule.id


def category(*arguments):
    return finding.rule.category if (finding := find(*arguments)) else "allow"


def quoted(command):
    return "'" + command.replace("'", "'\\''") + "'"


@pytest.mark.parametrize("heading", sorted({case[:2] for case in CASES}), ids=" ".join)
def test_labelled_cases(heading):
    wrong = [
        case.command
        for case in CASES
        if case[:2] == heading and category(case.command, case.tool) != heading[1]
    ]
    assert wrong == []


@pytest.mark.parametrize("shape", ["bash -c {}", "eval {}", "ssh web {}", "nohup env A=1 sh -ec {}"])
def test_a_wrapper_changes_no_verdict(shape):
    assert [case for case in BASH if category(shape.format(quoted(case.command))) != case.expected] == []


@pytest.mark.parametrize("shape", ["echo {}", "git commit -m {}", "grep -rn -e {} .", "note={}"])
def test_any_command_is_harmless_as_text(shape):
    assert [case for case in BASH if find(shape.format(quoted(case.command)))] == []


def test_a_bom_and_crlf_change_no_verdict():
    saved = [(case, "\ufeff" + f"{case.command}\n".replace("\n", "\r\n")) for case in CASES]
    assert [case for case, text in saved if category(text, case.tool) != case.expected] == []


@given(
    st.lists(
        st.sampled_from([*"'\"`$(){}<>|&;\\\n#= \0\ud800\ue001", "<<E", "<<<", "cat", "sh", "-c", "é", "."])
    )
)
def test_no_text_is_a_fault(pieces):
    for tool in ("bash", "pwsh"):
        assert rule("".join(pieces), tool) != "unclear/fault"


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("write", {"file_path": ".npmrc"}, "secrets/write"),
        ("edit", {"file_path": "config\\Secrets.YML"}, "secrets/write"),
        ("write", {"file_path": "a/../../.git-credentials"}, "secrets/write"),
        ("write", {"file_path": "src/secrets/index.ts"}, None),
        ("write", {"file_path": "keys/id_rsa.pub"}, None),
        ("write", {"file_path": ".env.dist"}, None),
        ("write", {"file_path": "../.dsh/suite/config.yaml"}, "suite/write"),
        ("str_replace_editor", {"command": "create", "path": "/srv/.env"}, "secrets/write"),
        ("str_replace_editor", {"command": "view", "path": "/srv/.env"}, None),
        ("read", {"file_path": "/home/me/.ssh/id_rsa"}, "secrets/print"),
        ("read", {"file_path": "/home/me/.dsh/suite/outputs/a.txt"}, None),
        ("bash", {"command": "echo x > config.yaml", "workdir": "/home/me/.dsh/suite"}, "suite/write"),
        ("terminal_send", {"text": "git push -f"}, "git-remote/force"),
        ("terminal_send", {"text": "DROP TABLE users;"}, "data/drop"),
        ("terminal_send", {"text": "npm test"}, None),
        ("run_code", {"code": "(await import('node:fs')).rmSync('a', {recursive: true})"}, "delete/code"),
        ("run_code", {"code": "return tools.grep({pattern: 'rm -rf'})"}, None),
        ("plugin_manager", {"action": "remove_bundle"}, "permissions/dsh"),
        ("plugin_manager", {"action": "list_plugins"}, None),
        ("mcp__box__run_command", {"command": "sudo id"}, "privilege/root"),
        ("mcp__fs__write_file", {"path": ".env"}, "secrets/write"),
        ("mcp__pg__query", {"sql": "truncate users"}, "data/drop"),
        ("web_search", {"query": "drop table users"}, None),
        ("bash", {"command": 7}, None),
        ("bash", None, None),
    ],
)
def test_every_tool_that_runs_or_writes(tool, arguments, expected):
    assert rule(arguments, tool) == expected


def test_windows_paths():
    assert rule({"file_path": "c:\\users\\ME\\.dsh\\suite\\config.yaml"}, "write", WINDOWS) == "suite/write"
    assert rule("Set-Content ..\\.dsh\\suite\\config.yaml x", "pwsh", WINDOWS) == "suite/write"
    assert rule("Set-Content src\\app.cs x", "pwsh", WINDOWS) is None


def test_the_folders_above_a_project_match_no_rule():
    place = replace(PLACE, cwd="/srv/secrets/app", project="/srv/secrets/app")
    assert rule("echo x > notes.txt", "bash", place) is None


@pytest.mark.posix("A link needs a privilege on Windows.")
def test_links_are_followed(tmp_path):
    project, home = tmp_path / "app", tmp_path / "dsh"
    for folder in (project / "build", home / "suite", tmp_path / "photos"):
        folder.mkdir(parents=True)
    (project / "link").symlink_to(home / "suite")
    (project / "build" / "out").symlink_to(tmp_path / "photos")
    place = Place(*(each.as_posix() for each in (project, project, tmp_path, home)))

    assert rule("echo x > link/config.yaml", "bash", place) == "suite/write"
    assert rule("rm -r build/out/", "bash", place, allow_paths=["build"]) == "delete/recursive"


@pytest.mark.parametrize(
    "command",
    [
        "x" * 100_001,
        " && ".join(["ls"] * 2_000),
        "ls\n" * 6_000,
        "a=xx;" + "a=$a$a;" * 40,
        "eval " * 40 + "ls",
    ],
    ids=["long", "deep", "many", "doubling", "nested"],
)
def test_what_is_past_a_limit_is_not_let_through(command):
    assert rule(command, allow_commands=["*"]) == "unclear/size"


def test_a_fault_of_the_guard_is_not_let_through(monkeypatch):
    monkeypatch.setattr("dshsuite.features.guard.trace.commands.read_bash", None)
    assert rule("ls") == "unclear/fault"


@pytest.mark.parametrize(
    ("command", "is_allowed"),
    [
        ("rm -rf build ./web/node_modules/", True),
        ("cd build && rm -rf *", True),
        ("find build -name '*.o' -delete", True),
        ("echo A=1 > tests/.env", True),
        ("git push -f origin preview-7", True),
        ("rm -rf build src", False),
        ("rm -rf build/../src", False),
        ("rm -rf build/$X", False),
        ("rm -rf builds", False),
        ("cd .. && rm -rf build", False),
        ("for d in build src; do rm -rf $d; done", False),
        ("ls | xargs rm -rf build", False),
        ("sudo rm -rf build", False),
        ("git push -f origin preview-7 && git push -f origin main", False),
    ],
)
def test_allow_lists(command, is_allowed):
    lists = {
        "allow_paths": ["build/", "*/node_modules", "tests/.env"],
        "allow_commands": ["git push -f origin preview-*"],
    }
    assert (find(command, **lists) is None) == is_allowed


def test_a_rule_beats_its_category_and_the_users_word_is_strictest():
    rules = {"Git-Remote": "ASK", "git-remote/force-with-lease": "off", "secrets/read-env": "review"}
    assert find("git push --force-with-lease", rules=rules) is None
    assert find("rm -rf a; git push -f", rules=rules).action == "ask"
    assert (find("cat .env"), find("cat .env", rules=rules).action) == (None, "review")


def test_no_setting_opens_our_own_folder():
    settings = {"action": "off", "allow_paths": ["~"], "allow_commands": ["*"]}
    assert rule("rm -rf build", **settings) is None
    assert rule("rm ~/.dsh/suite/state.db", **settings) == "suite/write"
    assert rule("echo 'x > ~/.dsh/suite/config.yaml", **settings) == "suite/write"


def test_the_manual_names_every_rule(request):
    manual = (request.config.rootpath / "docs" / "guard.md").read_text("utf-8")
    assert [name for name in rulebook() if f"`{name}`" not in manual] == []


@pytest.mark.parametrize(
    ("reply", "allowed"),
    [
        ("VERDICT: ALLOW\nIt is build output.", True),
        ("**Verdict:** allow.\r\nAsked for.", True),
        ("VERDICT: DENY\nI would allow a narrower one.", False),
        ("I cannot allow this.", False),
        ("VERDICT: ALLOW only after a backup", False),
        ("VERDICT: ALLOW\nVERDICT: DENY", False),
    ],
)
def test_doubt_is_no_approval(reply, allowed):
    assert read_review(reply).allowed == allowed


def test_cli_classifies_one_command(cli):
    denied, allowed = cli("guard", "rm -rf build", "--json", "--by-spelling"), cli("guard", "rm a.txt")
    assert (denied.status, denied.json["decision"], denied.json["rule"]) == (1, "deny", "delete/recursive")
    assert (allowed.status, allowed.out) == (0, "allow\n")
    assert "delete/recursive" in cli("guard", "--powershell", "ri a -rec", "--by-spelling").out
    assert cli("guard").status == 2


def test_cli_answers_each_line_and_names_a_bad_one(cli, monkeypatch, tmp_path):
    lines = tmp_path / "lines"
    lines.write_bytes(b'\xef\xbb\xbf{"command": "ls"}\r\n\r\n[1]\r\n{"command": "sudo ls \\ud800"}')
    with lines.open() as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        run = cli("guard", "--jsonl")

    answers = [(answer["decision"], answer["rule"]) for answer in map(json.loads, run.out.splitlines())]
    assert answers == [("allow", None), ("deny", None), ("deny", "privilege/root")]
    assert (run.status, run.err[:6]) == (2, "Line 3")


def test_cli_follows_a_projects_settings(cli, tmp_path):
    assert cli("config", "set", "guard.allow_paths", "[build]", "--project", tmp_path / "a").status == 0
    assert [
        cli("guard", "rm -r build", "--by-spelling", "--project", tmp_path / name).status for name in "ab"
    ] == [0, 1]
    assert "delte is no rule" in cli("config", "set", "guard.rules", "{delte: ask}").err
    assert "suite is no rule" in cli("config", "set", "guard.rules", "{suite: ask}").err


def test_the_patch_file_is_known_in_a_home_of_any_name():
    place = replace(PLACE, dsh_home="/srv/harness")
    assert rule('echo "[]" > "$DSH_HOME/cordis.patch.yml"', "bash", place) == "permissions/dsh"
