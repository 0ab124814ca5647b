"""What becomes of the output of commands, searches and other tools."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshsuite.features.savings.shaping.result import Result
from tests.savings.support import RUNS, Agent, chatter, source


@pytest.mark.parametrize(
    ("command", "nature"),
    [
        ("cd api && uv run pytest -v 2>&1 | tail -50", "log"),
        ("FORCE_COLOR=0 npx jest", "log"),
        ("./deploy.sh", "output"),
        ("tail -200 build.log", "output"),
        ("git commit -m \"$(cat <<'EOF'\nfind the bug\nEOF\n)\"", "output"),
        ("tail -50 src/app.py", "view"),
        ("cat Makefile", "view"),
        ("make && git -C api diff HEAD", "view"),
    ],
)
def test_what_a_command_is_for(command, nature):
    assert Result(1, "bash", {"command": command}, "").nature == nature


def test_identical_output_is_a_pointer_but_not_across_a_different_one():
    agent = Agent()
    agent.runs("cat notes", chatter(20))
    assert agent.runs("cat notes", chatter(20)).startswith("[Same output as the last run of this call.]")
    agent.thinks()
    agent.runs("cat notes", ["gone"])
    assert agent.runs("cat notes", chatter(20)) == "\n".join(chatter(20))


def test_a_pointer_never_names_lines_that_were_cut():
    agent = Agent()
    assert chatter(400)[200] not in agent.runs("make", chatter(400))
    assert chatter(400)[200] in agent.runs("cat build.txt", chatter(400))


def test_a_block_from_another_result_is_named_by_its_source():
    agent = Agent()
    agent.reads(source())
    text = agent.runs("sed -n 10,90p app.py", source()[9:90])
    assert "lines as in your read of proj/app.py]" in text
    assert text.startswith(source()[9])


def test_a_diff_keeps_every_line_that_is_news():
    agent, lines = Agent(), source()
    agent.reads(lines)
    diff = ["diff --git a/app.py b/app.py", "index 1a2b3c4..5d6e7f8 100644", "--- a/app.py", "+++ b/app.py"]
    for at in (10, 50, 90):
        diff += [f"@@ -{at},7 +{at},7 @@", *(f" {line}" for line in lines[at : at + 3]), f"-{lines[at + 3]}"]
        diff += [f"+    fresh = {at}", *(f" {line}" for line in lines[at + 4 : at + 7])]
    text = agent.runs("git diff", diff)
    assert all(line in text for line in diff[4:] if line[0] in "+-@")
    assert "context lines that you have seen" in text


@pytest.mark.parametrize("level", ["safe", "max"])
@pytest.mark.parametrize("command", RUNS)
def test_failures_survive_colour_and_crlf(command, level):
    lines, needed = RUNS[command]
    text = Agent(level=level).runs(command, [f"\x1b[32m{line}\x1b[0m\r" for line in lines])
    assert [line for line in needed if line not in text] == []
    assert "\x1b" not in text


def test_progress_and_repeats_go_but_an_error_that_was_drawn_over_stays():
    bar = "\r".join([*(f"{done}% fetched" for done in range(99)), "error: mirror is down", "100% fetched"])
    installs = [f"Requirement already satisfied: package{number} in ./venv" for number in range(30)]
    text = Agent().runs("pip install .", [bar, *installs, *["retrying the mirror"] * 40, "one", "done"])
    assert text.startswith(
        "error: mirror is down\n100% fetched\nretrying the mirror\n[the line above, 39 more"
    )
    assert "30 progress lines" in text


def test_both_streams_keep_their_ends():
    text = Agent().runs("make", [*chatter(200), "[stderr]", *chatter(200, "note"), "[exit code: 1]"])
    assert all(line in text for line in (chatter(200)[-1], "[stderr]", chatter(1, "note")[0]))


def test_a_cut_names_its_lines_in_the_original_and_spares_the_odd_one():
    lines = [*map(str, range(1, 3_001)), "needle", *map(str, range(1, 501))]
    text = Agent().runs("./count", lines)
    assert "\n8\n[lines 9-3000 left out]\nneedle\n[lines 3002-3486 left out]\n486\n" in text
    assert text.endswith("[Left out: 3477 lines where marked. Full text: /outputs/1.txt]")


def test_what_a_failing_go_test_said_survives_however_far_from_its_verdict():
    said = [f"    cart_test.go:9: row {number} weighs {number * 3}" for number in range(90)]
    lines = ["=== RUN   TestFine", *chatter(90), "--- PASS: TestFine (0.00s)", "=== RUN   TestTax/pt", *said]
    lines += ["--- FAIL: TestTax (0.00s)", "    --- FAIL: TestTax/pt (0.00s)", "FAIL", "FAIL\tshop\t0.1s"]
    text = Agent().runs("go test -v", lines)
    assert all(line in text for line in said)
    assert chatter(90)[50] not in text


def test_views_are_cut_only_at_max_and_reports_never():
    whole = "\n".join(chatter(400))
    assert Agent().runs("cat notes", chatter(400)) == whole
    assert " left out]" in Agent(level="max").runs("cat notes", chatter(400))
    assert Agent(level="max").gets("subagent", whole) == whole


def test_with_no_room_nothing_is_cut_and_the_whole_text_is_known():
    agent = Agent()
    agent.has_room = False
    assert agent.runs("make", chatter(400)) == "\n".join(chatter(400))
    agent.has_room = True
    assert agent.runs("make", chatter(400)).startswith("[Same output")


def test_paths_are_grouped_without_loss():
    names = [f"module_{number}.py" for number in range(9)]
    listing = Agent().gets("glob", "\n".join(f"src/shop/billing/{name}" for name in names), pattern="**")
    assert listing == f"src/shop/billing/{{{','.join(names)}}}"
    hits = Agent().runs("rg -n tax", [f"src/shop/billing/tax.py:{number}:tax = 1" for number in range(9)])
    assert hits.split("\n") == ["src/shop/billing/tax.py", *(f"{number}:tax = 1" for number in range(9))]


def test_a_memory_result_keeps_the_entities_that_bear_on_the_query():
    entities = [
        {"name": f"thing{number}", "observations": ["nothing of note " * 20] * 3} for number in range(9)
    ]
    entities[7]["observations"].append("发票在月底生成")
    agent, text = Agent(), json.dumps({"entities": entities, "relations": [{}, {}]})
    short = agent.gets("mcp__memory__search_nodes", text, query="发票")
    assert short.startswith('[{"name":"thing7","observations":["发票在月底生成"')
    assert "of 9 entities, clipped; 2 relations" in short
    assert agent.gets("mcp__other__search", text, query="发票") == text


pieces = st.sampled_from(
    [
        *chatter(6),
        "",
        "[stderr]",
        "@@ -1 +1 @@",
        "+x",
        " y",
        "--",
        "a.py-3-z",
        "✓ fine",
        "Error: no",
        "\r",
        "x" * 2_500,
    ]
)


@given(
    st.lists(st.lists(pieces, max_size=150), max_size=4),
    st.sampled_from(["make", "git diff", "rg x", "./go"]),
)
def test_any_output_shrinks_keeps_its_status_and_names_its_original(caplog, outputs, command):
    agent = Agent(level="max")
    for lines in outputs:
        whole = "\n".join([*lines, "[exit code: 3]"])
        text = agent.gets("bash", whole, command=command)
        agent.thinks()
        assert text.endswith("[exit code: 3]")
        assert ("Error: no" in text) == ("Error: no" in whole)
        if text != whole and not agent.change.lossless:
            assert len(text) < len(whole)
            assert f"Full text: {agent.change.original}]" in text
            assert agent.originals[agent.change.original] == whole
    assert not caplog.records
