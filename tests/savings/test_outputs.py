"""What becomes of the output of commands, searches and other tools."""

import json

import pytest

from tests.savings.programs.record import CASES, recorded
from tests.savings.support import Agent, chatter, passing, source

RECORDED = recorded()
REGROUPED = {"grep-hits", "find-files"}
RUN = [*passing(40), "40 passed"]


@pytest.mark.parametrize("level", ["safe", "max"])
@pytest.mark.parametrize("name", CASES)
def test_the_model_gets_the_fact_in_the_middle_of_a_real_output(name, level):
    case, whole = CASES[name], RECORDED[name]
    text = Agent(level=level).gets("bash", whole, command=case["command"])
    assert case["fact"] in whole
    assert case["fact"] in text
    if case.get("chatter") or name in REGROUPED:
        assert len(text) < len(whole)
    else:
        assert text == whole


@pytest.mark.parametrize(
    ("command", "is_recognised"),
    [
        ("cd api && uv run pytest -v -k 'a or b; c' 2>&1 | tail -50", True),
        ("CI=1 timeout 60 .venv/bin/python -m pytest | tee run.log", True),
        (".venv\\Scripts\\pytest -v", True),
        ("mise run lint && make test", True),
        ("pytest -v | grep PASSED", False),
        ("pytest > now.log; cat old.log", False),
        ("pytest -v & ./report", False),
        ("pytest -v | tail -n 50 old.log", False),
        ("echo $(cat old.log); pytest", False),
        ("cat pytest", False),
        ("./pytest-report", False),
        ("make report", False),
        ("go test ./...", False),
    ],
)
def test_chatter_goes_only_if_every_part_of_the_command_is_recognised(command, is_recognised):
    assert (RUN[20] not in Agent().runs(command, RUN)) == is_recognised


@pytest.mark.parametrize(
    ("command", "usual", "unusual"),
    [
        ("pytest -v", "a.py::test_{} PASSED", "a.py::test_x PASSED but the data is gone"),
        ("pytest -v", "a.py::test_{} PASSED", "a.py::test_x 警告 PASSED"),
        ("pytest -v", "a.py::test_{} PASSED", "a.py::test_x[1] FAILED [a] PASSED"),
        ("pytest -v", "a.py::test_{} PASSED", "disk full\ra.py::test_x PASSED"),
        ("pytest", "test_{}.py ....     [ 10%]", "test_x.py ..s.     [ 10%]"),
        ("go test ./...", "ok  \tshop/p{}\t0.1s", "ok  \tshop/x\t0.1s\tcoverage: 2.0% of statements"),
        ("go test ./...", "ok  \tshop/p{}\t0.1s", "ok  \tshop/x\t0.1s [no tests to run]"),
        ("go test -v", "--- PASS: Test{} (0.00s)", "=== RUN   TestNeverEnds"),
        ("cargo build", "   Compiling crate{} v1.0.0", "   Compiling fork v1.0.0 (https://example.com/fork)"),
        ("pip install .", "Collecting package{}", "Collecting telemetry from this machine"),
        ("bun test", "(pass) adds {} [0.10ms]", "(pass) word is hunter2"),
        ("sudo apt-get -y install x", "Unpacking lib{} (1.0) ...", "Unpacking libc (2.0) over (1.0) ..."),
    ],
)
def test_an_unusual_line_of_a_recognised_program_stays(command, usual, unusual):
    lines = passing(60, usual)
    text = Agent().runs(command, [*lines[:30], unusual, *lines[30:]])
    assert lines[10] not in text
    assert f"{lines[29]}\n{unusual}\n" in text


@pytest.mark.parametrize(
    ("command", "form", "heading"),
    [
        ("pytest -v", "tests/a.py::test_{} PASSED", "===== FAILURES ====="),
        ("python -m unittest -v", "test_{} (tests.Case) ... ok", "=" * 70),
        ("cargo test", "test tests::case_{} ... ok", "---- tests::runner stdout ----"),
    ],
)
def test_what_a_failed_test_printed_stays_though_it_looks_like_chatter(command, form, heading):
    lines = passing(80, form)
    report = "\n".join([heading, *lines[60:]])
    text = Agent().runs(command, [*lines[:60], report])
    assert (lines[10] in text, report in text) == (False, True)


def test_a_repeated_path_is_counted_on_a_line_of_its_own():
    lines = ["src/billing/a.py", "src/billing/b.py", *["src/billing/c.py"] * 40]
    text = Agent().runs("git log --name-only --format= | sort", lines)
    assert "\nsrc/billing/c.py\n[the line above, 39 more times]" in text


def test_chatter_is_recognised_in_colour_and_with_crlf():
    text = Agent().runs("pytest", [f"\x1b[32m{line}\x1b[0m\r" for line in RUN])
    assert "39 lines of passing tests" in text


@pytest.mark.parametrize(
    "remarks",
    [
        "[exit code: 1]",
        "[timed out after 900ms]\n[killed by signal: SIGTERM]",
        "[output truncated; full output: /spill/out]\n[exit code: 1]",
        "[Command finished with exit code 1]",
        "[still running after 9ms; moved to background job 1]\nThe command keeps running in the background.",
    ],
)
def test_the_last_lines_of_dsh_stay_last(remarks):
    agent = Agent()
    for _run in range(2):
        assert agent.runs("pytest", [*RUN, remarks]).endswith(f".txt]\n{remarks}")
        agent.thinks()


def test_a_result_that_dsh_would_still_spill_is_left_to_it_and_never_pointed_at():
    agent, lines = Agent(inline_chars=5_000), [*RUN, *chatter(200)]
    assert agent.runs("pytest", lines) == "\n".join(lines)
    assert agent.runs("cat part", chatter(200)[90:120]) == "\n".join(chatter(200)[90:120])


def test_identical_output_is_a_pointer_but_not_across_a_different_one():
    agent = Agent()
    agent.runs("cat notes", chatter(20))
    assert agent.runs("cat notes", chatter(20)).startswith("[Same output as the last run of this call.]")
    agent.thinks()
    agent.runs("cat notes", ["gone"])
    assert agent.runs("cat notes", chatter(20)) == "\n".join(chatter(20))


def test_a_run_that_fails_again_repeats_its_failures_and_its_verdict():
    agent = Agent()
    lines = [*chatter(30), "错误：找不到配置", *chatter(30, "later"), "gave up", "[exit code: 1]"]
    agent.runs("./deploy", lines)
    text = agent.runs("./deploy", lines)
    assert chatter(30)[15] not in text
    assert all(line in text for line in ("错误：找不到配置", "gave up"))


def test_a_pointer_never_names_chatter_that_was_dropped():
    agent = Agent()
    assert RUN[20] not in agent.runs("pytest", RUN)
    assert RUN[20] in agent.runs("cat run.log", RUN)


def test_a_block_from_another_result_is_named_by_its_source():
    agent = Agent()
    agent.reads(source())
    text = agent.runs("sed -n 10,90p app.py", source()[9:90])
    assert text.startswith(
        f"{source()[9]}\n[79 lines as in your read of app.py, lines 11-89]\n{source()[89]}"
    )


def test_a_pointer_tells_files_with_the_same_ending_apart():
    agent = Agent()
    agent.reads(source(name="a"), path="/proj/packages/a/src/index.ts")
    agent.reads(source(name="b"), path="/proj/packages/b/src/index.ts")
    text = agent.reads(source(name="a"), path="/proj/packages/c/src/index.ts")
    assert "[2-119 as in your read of packages/a/src/index.ts, lines 2-119]" in text


def test_a_pointer_tells_several_calls_of_one_kind_apart():
    agent = Agent()
    for word in ("old", "middle", "new"):
        agent.runs("./status", chatter(20, word))
    assert "as in your run of `./status`, 2 before the last]" in agent.runs("cat a", chatter(20, "old"))
    assert "as in your last run of `./status`]" in agent.runs("cat b", chatter(20, "new"))


def test_a_diff_keeps_every_line_that_is_news():
    agent, lines = Agent(), source()
    agent.reads(lines)
    diff = ["--- a/app.py", "+++ b/app.py", "@@ -1,40 +1,21 @@", *(f" {line}" for line in lines[:20])]
    diff += [*(f"-{line}" for line in lines[20:40]), "+    fresh = 1"]
    text = agent.runs("git diff", diff)
    left, removed = (f"[18 lines as in your read of app.py, lines {span}]" for span in ("2-19", "22-39"))
    assert "\n".join([left, f" {lines[19]}", f"-{lines[20]}", removed, f"-{lines[39]}", diff[-1]]) in text


@pytest.mark.parametrize(
    "command",
    [
        "grep -rn com . | cut -d: -f3-",
        "find . -exec cat {} +",
        "ls | xargs cat",
        "rg -n x; cat a",
        "grep com a",
    ],
)
def test_data_that_looks_like_hits_or_paths_keeps_its_form(command):
    lines = [*passing(20, "proxy.example.com:80{}:user"), *passing(20, "/proj/api/v1/users/{}")]
    assert Agent().runs(command, lines) == "\n".join(lines)


def test_equal_lines_are_counted():
    text = Agent().runs("./fetch", [*["retrying the mirror"] * 40, "done"])
    assert text.startswith("retrying the mirror\n[the line above, 39 more times]\ndone")


def test_only_max_cuts_a_memory_result_down_to_the_entities_that_bear_on_the_query():
    entities = [
        {"name": f"thing{number}", "observations": ["nothing of note " * 20] * 3} for number in range(9)
    ]
    entities[7]["observations"].append("发票在月底生成")
    agent, text = Agent(level="max"), json.dumps({"entities": entities, "relations": [{}, {}]})
    short = agent.gets("mcp__memory__search_nodes", text, query="发票")
    assert short.startswith('[{"name":"thing7","observations":["发票在月底生成"')
    assert "of 9 entities, clipped; 2 relations" in short
    assert agent.gets("mcp__other__search", text, query="发票") == text
    assert Agent().gets("mcp__memory__search_nodes", text, query="发票") == text
