"""A read loses only lines that the model has."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshsuite.features.savings.shaping import reads
from dshsuite.features.savings.shaping.pipeline import Reread
from tests.savings.support import Agent, as_read, source

EDITED = "The file /proj/app.py has been updated successfully."


def numbered(text):
    return {int(number): line for number, line in re.findall(r"(?m)^(\d+): (.*)$", text)}


def test_a_first_read_keeps_every_line_with_its_number():
    lines = [*source(30), *[""] * 5, "\tindented", "", "last"]
    text = Agent().reads(lines)
    assert numbered(text) == {number: line for number, line in enumerate(lines, 1) if line}
    assert re.fullmatch(r"<path>[^\n]*</path>\n<type>file</type>\n<content>\n.*\n</content>", text, re.S)


def test_an_overlapping_range_shows_only_what_is_new():
    agent = Agent()
    agent.reads(source(), offset=1, limit=60)
    text = agent.reads(source(), offset=31, limit=60)
    assert "[31-59 unchanged]" in text
    assert list(numbered(text)) == list(range(60, 91))


def test_a_deletion_shows_as_two_neighbours():
    agent, lines = Agent(), source()
    agent.reads(lines)
    assert f"50: {lines[49]}\n51: {lines[60]}\n" in agent.reads(lines[:50] + lines[60:])


def test_a_change_that_is_undone_shows():
    agent, lines = Agent(), source()
    agent.reads(lines)
    agent.reads([*lines[:50], "    changed", *lines[51:]], offset=45, limit=12)
    agent.thinks()
    assert numbered(agent.reads(lines))[51] == lines[50]


@pytest.mark.parametrize("tool", ["edit", "write"])
def test_the_agents_own_change_that_something_undid_shows(tool):
    agent, lines = Agent(), source()
    agent.reads(lines)
    if tool == "edit":
        agent.gets("edit", EDITED, file_path="app.py", old_string="factor=350)", new_string="factor=0)")
    else:
        reply = "<path>/proj/app.py</path>\n<type>file</type>\n<content>\nUpdated file\n</content>"
        agent.gets("write", reply, file_path="app.py", content="\n".join(lines[:50] + lines[51:]))
    text = agent.reads(lines)
    assert numbered(text)[51] == lines[50]
    assert lines[10] not in text


def test_the_agents_own_edit_is_named_as_that_but_not_once_it_was_replaced():
    agent, lines, added, later = Agent(), source(), source(20, "added"), source(20, "later")

    def edits(old, new):
        agent.gets("edit", EDITED, file_path="app.py", old_string="\n".join(old), new_string="\n".join(new))

    agent.reads(lines)
    edits(lines[50:51], added)
    edited = [*lines[:50], *added, *lines[51:]]
    assert "\n[52-69 as in your edit of app.py]\n" in agent.reads(edited)
    edits(added, later)
    undone = agent.reads(edited)
    assert all(line in undone for line in added)


def test_a_block_that_stands_twice_in_a_read_points_at_lines_that_are_shown():
    block = source(10, "twin")
    text = Agent().reads([*block, *source(5), *block, *block[:1] * 40])
    assert "\n[17-24 as in lines 2-9 above]\n" in text
    assert list(numbered(text)) == [*range(1, 17), *range(25, 66)]


def test_a_lookalike_far_away_is_not_called_unchanged_and_displaces_nothing():
    agent, lines = Agent(), source(400)
    lines[310:320] = lines[10:20]
    agent.reads(lines, limit=100)
    assert "unchanged" not in agent.reads(lines, offset=301, limit=100)
    agent.thinks()
    assert "[1-100 unchanged]" in agent.reads(lines, limit=100)


def test_a_file_that_the_agent_created_is_known():
    agent = Agent()
    reply = "<path>/proj/app.py</path>\n<type>file</type>\n<content>\nCreated file\n</content>"
    assert (
        agent.gets("write", reply, file_path="app.py", content="\n".join(source()) + "\n") == "Created file."
    )
    assert "[1-120 unchanged]" in agent.reads(source())


def test_lines_come_again_once_the_result_that_showed_them_is_lost():
    agent, lines = Agent(), source()
    agent.reads(lines)
    lines[60] = "    changed"
    agent.reads(lines)
    agent.pipeline.shown.lose([1])
    agent.thinks()
    text = agent.reads(lines)
    assert all(line in text for line in lines)


def test_asking_for_a_folded_range_gives_it():
    agent = Agent()
    agent.reads(source())
    agent.reads(source())
    assert agent.reads(source(), offset=10, limit=50) == as_read(source(), offset=10, limit=50)
    assert agent.change == Reread()


def test_only_max_thins_numbers_and_that_has_its_own_switch():
    thinned = Agent(level="max").reads(source())
    assert list(numbered(thinned)) == [1, 50, 100, 120]
    assert all(line in thinned for line in source())
    assert len(numbered(Agent(level="max", thin_numbers=False).reads(source()))) == 120


def test_a_failing_stage_leaves_the_result_and_forgets_the_file(monkeypatch):
    agent, changed = Agent(), ["    changed", *source()]
    agent.reads(source())
    with monkeypatch.context() as patch:
        patch.setattr(reads.ReadStages, "fold", lambda _self: 1 / 0)
        assert agent.reads(changed) == as_read(changed)
    assert len(numbered(agent.reads(source()))) == 120


def test_memory_is_bounded():
    agent = Agent()
    for number in range(30):
        agent.reads(source(name=f"file{number}"), path=f"/proj/{number}.py")
        agent.pipeline.shown.shrink(1_000)
    assert agent.pipeline.shown.size <= 1_000
    assert len(numbered(agent.reads(source(name="file0"), path="/proj/0.py"))) == 120


steps = st.tuples(
    st.sampled_from(["read", "range", "insert", "delete", "lose"]), st.integers(0, 149), st.integers(1, 70)
)


@given(st.lists(steps, min_size=8, max_size=30), st.sampled_from(["safe", "max"]))
def test_every_line_that_is_read_is_in_the_context_and_no_result_grows(script, level):
    agent, lines, context = Agent(level=level), source(150), {}
    for number, (action, at, count) in enumerate(script):
        at %= len(lines)
        if action == "insert":
            lines[at:at] = source(count % 9, f"new{number}")
        elif action == "delete":
            del lines[at + 1 : at + count % 9]
        elif action == "lose" and context:
            key = sorted(context)[count % len(context)]
            del context[key]
            agent.pipeline.shown.lose([key])
        else:
            window = {"offset": at + 1, "limit": count} if action == "range" else {}
            text = agent.reads(lines, **window)
            context[agent.key] = text
            assert len(text) <= len(as_read(lines, **window))
            held = "\n".join(context.values())
            assert all(line in held for line in (lines[at : at + count] if window else lines))
