"""The user's rules: matches, guards, actions, and the commands for them."""

import json
from pathlib import Path

import pytest

from tests.savings.support import Agent, as_read, chatter

NOTES = [line if number % 40 else f"# Part {number}" for number, line in enumerate(chatter(200))]
HEADINGS = {
    "id": "outline",
    "match": {"tool": "read", "args": {"file_path": {"$re": r"\.md$"}}},
    "guard": {"minChars": 2_000},
    "then": [{"act": "grep", "pattern": "^#", "maxLines": 3}],
}
TABLE = json.dumps(
    {"meta": {"pages": 3}, "items": [{"id": number, "blob": "x" * 50} for number in range(200)]}
)


def rule(*then, **parts):
    return {
        "id": "one",
        "match": {"tool": "bash"},
        "then": then or [{"act": "readJson", "limit": 1}],
        **parts,
    }


def test_a_digest_says_what_it_is_and_ranges_and_repeats_pass_whole():
    agent = Agent(rules=[HEADINGS])
    assert agent.reads(NOTES, "/proj/a.md") == (
        "1: # Part 0\n41: # Part 40\n81: # Part 80\n[2 more matching lines]\n"
        "[This is a digest by the user's rule outline, not the 200-line result. "
        f"Full text: {Path('/outputs/1.txt')}]"
    )
    assert agent.reads(NOTES, "/proj/a.md") == as_read(NOTES, path="/proj/a.md")
    assert NOTES[100] in Agent(rules=[HEADINGS]).reads(NOTES, "/proj/a.md", offset=1, limit=200)


def test_a_rule_is_for_whole_tool_names_and_no_match_passes_through():
    assert NOTES[100] in Agent(rules=[HEADINGS]).gets("terminal_read", "\n".join(NOTES), file_path="a.md")
    assert chatter(200)[100] in Agent(rules=[HEADINGS]).reads(chatter(200), "/proj/a.md")


@pytest.mark.parametrize(
    ("guard", "holds"),
    [
        ({"exitCode": 0}, True),
        ({"exit_code": 1}, False),
        ({"regex": "ITEMS", "flags": "i"}, True),
        ({"jsonPath": "meta.pages", "gt": 2}, True),
        ({"jsonPath": "meta.pages", "eq": 4}, False),
        ({"jsonPath": "meta.none"}, False),
        ({"all": [{"minChars": 1}, {"fileExists": "absent"}]}, False),
        ({"any": [{"fileExists": "../outside"}, {"fileExists": "${cwd}x"}]}, False),
        ({"any": [{"minChars": 10**6}, {"fileExists": "here"}]}, True),
    ],
)
def test_guards(tmp_path, guard, holds):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/here").touch()
    (tmp_path / "outside").touch()
    text = Agent(tmp_path / "work", rules=[rule(guard=guard)]).runs("cat table", [TABLE])
    assert ('"total":200' in text) == holds


def test_actions_read_the_workspace_and_nothing_else(tmp_path):
    workspace = tmp_path / "work"
    workspace.mkdir()
    (workspace / "table.json").write_text(TABLE, "utf-8-sig")
    (tmp_path / "private.json").write_text('["private"]')
    (workspace / "link.json").symlink_to(tmp_path / "private.json")
    sample = {"act": "readJson", "path": "${args.file}", "limit": 2, "pick": ["id"]}
    rules = [rule(sample, {"act": "stat", "path": "${args.file}"})]

    def gets(file):
        return Agent(workspace, rules=rules).gets("bash", "\n".join(NOTES), command="cat", file=file)

    assert gets("table.json").startswith(
        '{"file":"table.json","total":200,"sample":[{"id":0},{"id":1}]}\n{"file"'
    )
    for file in ("../private.json", "link.json", str(tmp_path / "private.json"), "absent", "."):
        assert gets(file) == "\n".join(NOTES)


def test_a_digest_keeps_the_exit_status_and_one_that_saves_little_yields_to_the_next():
    everything = rule({"act": "readFileSlice", "lines": 99})
    second = rule({"act": "readFileSlice", "from": 1, "lines": 1}, id="two")
    text = Agent(rules=[everything, second]).runs("cat x", [*chatter(40), "[exit code: 4]"])
    assert text.startswith(f"{chatter(2)[1]}\n[This is a digest by the user's rule two")
    assert text.endswith("\n[exit code: 4]")


@pytest.mark.parametrize("guard", [{"minChars": None}, {"any": []}, {"all": [{"regex": None}]}, {"gt": 3}])
def test_a_guard_that_tests_nothing_never_holds(guard):
    assert "digest" not in Agent(rules=[HEADINGS | {"guard": guard}]).reads(NOTES, "/proj/a.md")


@pytest.mark.parametrize(
    "parts",
    [
        {"guard": {"minChars": None, "regex": "x"}},
        {"guard": {"any": [{"jsonPath": "error", "eq": None}]}},
        {"match": {"tool": None}},
    ],
)
def test_import_leaves_out_a_node_with_a_test_of_null(cli, control, tmp_path, parts):
    (graph := tmp_path / "edg.json").write_text(json.dumps([rule(**parts), HEADINGS]))
    run = cli("savings", "rules", "import", graph)
    assert all(text in run.err for text in ("Node 1 is left out", "has no value"))
    assert [each["id"] for each in cli("savings", "rules", "--json").json] == ["outline"]


def test_import_keeps_valid_nodes_and_names_the_rest(cli, control, tmp_path):
    narrower = HEADINGS | {"id": "later", "terminal": True}
    nodes = [HEADINGS, {"id": "no actions", "match": {}}, narrower, rule({"act": "shell"}), HEADINGS]
    (graph := tmp_path / "edg.json").write_text(
        json.dumps({"nodes": nodes}, indent=1), "utf-8-sig", newline="\r\n"
    )
    for _again in range(2):
        run = cli("savings", "rules", "import", graph)
        assert (run.status, run.out) == (0, "Imported 2 rules.\n")
    assert all(text in run.err for text in ("Node 2", "Node 4", "Node 5", "later is shadowed by outline"))
    assert [each["state"] for each in cli("savings", "rules", "--json").json] == ["active", "shadowed"]
    graph.write_text("{")
    assert "is not JSON" in cli("savings", "rules", "import", graph).err


def test_preview_shows_why_a_rule_does_not_apply_and_what_the_next_gives(cli, control, tmp_path):
    control.config.set("savings.rules", [rule(), HEADINGS])
    (sample := tmp_path / "notes.md").write_text("\n".join(NOTES))
    out = cli("savings", "rules", "preview", sample).out
    assert "one does not apply: it is for other calls" in out
    assert "41: # Part 40" in out


def test_an_invalid_rule_is_refused_with_its_key(cli):
    run = cli("config", "set", "savings.rules", json.dumps([rule(guard={"regex": "("})]))
    assert run.status == 2
    assert "guard.regex: " in run.err
    assert "not a regular expression" in run.err
