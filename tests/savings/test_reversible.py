"""From what the model is sent, and nothing else, the original of each result can be rebuilt."""

import re

from hypothesis import given
from hypothesis import strategies as st

from tests.savings.support import Agent, as_read, chatter, source

FILES = ["/proj/src/billing/tax.py", "src/billing/tax.py", "./a-1-b.py", "src/billing/税.md", "C:\\x\\a.cs"]
ODD_LINES = ["", "--", "12:bare", "3-bare", "src/{a,b}", "app.log-2026-12-01.gz", "proxy.example.com:8081:u"]
texts = st.sampled_from(["tax = 1", "", "a.py:3:x", "-4-", "/proj/src", "\r"])


def lines_of(usual):
    """Mostly usual lines, in runs, so that regrouping pays."""
    runs = st.tuples(usual, st.integers(1, 12)).map(lambda run: [run[0].format(at) for at in range(run[1])])
    odd = st.sampled_from(ODD_LINES).map(lambda line: [line])
    return st.lists(st.one_of(runs, runs, runs, odd), min_size=1, max_size=8).map(
        lambda parts: [line for part in parts for line in part]
    )


hits = st.builds("{0}{1}{{}}{1}{2}".format, st.sampled_from(FILES), st.sampled_from(":-"), texts)
listed = st.sampled_from(["/proj/src/billing/m{}.py", "./src/{}", "src/billing/报告{}", "a b/c,{}", "top{}"])
matches = st.sampled_from(["/proj/src/billing/m{}.py", "Line {}: tax = 1", "Line 1{}: Line 2: x"])


def absolute(lines):
    header = re.fullmatch(r"\[\./ is (.+)\]", lines[0])
    return [re.sub(r"^\./", header[1], line) for line in lines[1:]] if header else lines


def ungrouped(lines):
    if lines[0] != "[Hits under their file]":
        return lines
    whole, file = [], None
    for line, following in zip(lines[1:], [*lines[2:], ""], strict=True):
        if numbered := re.match(r"\d+([:-])", line):
            whole.append(f"{file}{numbered[1]}{line}")
        elif line != "--" and re.match(r"\d+[:-]", following):
            file = line
        else:
            whole.append(line)
    return whole


def unbraced(lines):
    for line in lines:
        group = re.fullmatch(r"(.*/)\{(.*)\}", line)
        yield from [group[1] + name for name in group[2].split(",")] if group else [line]


def sent(tool, lines, **arguments):
    """The lines that the model gets; None if they are the original."""
    whole = "\n".join(lines)
    text = Agent().gets(tool, whole, **arguments)
    return None if text == whole else text.split("\n")


def uncounted(lines):
    whole = []
    for line in lines:
        if repeated := re.fullmatch(r"\[the line above, (\d+) more times\]", line):
            whole += whole[-1:] * int(repeated[1])
        elif not line.startswith("[Full text: "):
            whole.append(line)
    return whole


@given(lines_of(hits))
def test_search_hits(lines):
    if short := sent("bash", [*lines, "end"], command="grep -rn -C1 tax ."):
        assert uncounted(ungrouped(absolute(short))) == [*lines, "end"]


@given(lines_of(listed))
def test_listings(lines):
    if short := sent("glob", lines, pattern="**"):
        is_grouped = not any("/{" in line for line in lines)
        assert list(unbraced(absolute(short)) if is_grouped else absolute(short)) == lines


@given(lines_of(matches))
def test_the_grep_tool(lines):
    if short := sent("grep", lines, pattern="tax"):
        assert [re.sub(r"^(?=\d+: )", "Line ", line) for line in absolute(short)] == lines


@given(st.lists(st.sampled_from([*source(9), "", " ", "7: seven", "\r"]), min_size=30, max_size=60))
def test_a_first_read(lines):
    rebuilt = []
    for line in Agent().reads(lines).split("\n<content>\n")[1].rpartition("\n\n(")[0].split("\n"):
        above = re.fullmatch(r"\[\d+-\d+ as in lines (\d+)-(\d+) above\]", line)
        rebuilt += rebuilt[int(above[1]) - 1 : int(above[2])] if above else [line.partition(": ")[2]]
    assert as_read(rebuilt) == as_read(lines)


blocks = st.sampled_from(
    [chatter(12, "a"), chatter(12, "b"), chatter(9, "c"), ["same line again"] * 20, ["x"]]
)
POINTER = re.compile(
    r"\[(\d+) lines (?:unchanged .*|as in your (?:last )?run of `(.+)`(?:, (\d+) before .*)?)\]"
)


@given(st.lists(st.tuples(st.sampled_from("pqr"), st.lists(blocks, min_size=1, unique_by=id)), max_size=8))
def test_pointers_between_outputs(runs):
    agent, history = Agent(), {name: [] for name in "pqr"}
    for command, parts in runs:
        lines = [line for part in parts for line in part]
        short, rebuilt = uncounted(agent.runs(command, lines).split("\n")), []
        for line in short:
            if pointer := POINTER.fullmatch(line):
                earlier = history[pointer[2] or command][-1 - int(pointer[3] or 0)]
                rebuilt += earlier[earlier.index(rebuilt[-1]) + 1 :][: int(pointer[1])]
            else:
                rebuilt += history[command][-1] if line.startswith("[Same output") else [line]
        assert rebuilt == lines
        history[command].append(lines)
