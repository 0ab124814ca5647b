"""What the real DSH sends to the model once results are shaped."""

import base64
import re
import shutil
from pathlib import Path

import pytest

from dshsuite.cli.usage import read_logs
from dshsuite.client import HomeControl
from dshsuite.client.billing import current_bills
from dshsuite.client.sessions import list_sessions
from dshsuite.demo.script import Fail, Say, bash, call
from dshsuite.demo.web import WebDsh
from dshsuite.features.savings.api import rule_statuses, savings_report
from dshsuite.features.savings.ledger import Ledger
from dshsuite.features.savings.originals import Originals
from dshsuite.pricing.tokens import estimate
from tests.graded.plans import check_in, group, in_review, item, order
from tests.modes.test_web import png
from tests.savings.programs.record import CASES, recorded
from tests.savings.support import as_read, chatter, faking, passing, source
from tests.support import eventually

APP = "\n".join(source()) + "\n"
READ = call("read", file_path="app.py")
PAUSE = bash("true")
LONG_JOB = bash("sh job.sh")
JOB = {"job.sh": "cat job.txt", "job.txt": "\n".join(chatter(400))}
TESTS = bash("chmod +x pytest && ./pytest -v")
PASSING = faking("pytest", passing(400))
OVERFLOW = Fail(400, "maximum context length exceeded")


@pytest.fixture
def control(web):
    return HomeControl(web.sandbox.home)


@pytest.fixture
def play(web, tmp_path):
    """Run a turn in a new session, and return it with the results in its last request."""

    def run(files, *lines, session=None, preset="standard"):
        session = session or web.create(web.sandbox.workspace(tmp_path.name, files), preset)
        web.sandbox.model.script(*lines, session=session)
        web.run(session, "Work")
        return session, web.sandbox.model.of(session)[-1].results

    return run


def read_original(request):
    return call("read", file_path=re.search(r"Full text: (.+)\]", request.results[-1])[1])


def test_a_reread_shows_the_change_and_an_edit_of_folded_text_works(play, web, tmp_path):
    _session, (first, edited, second, edited_again) = play(
        {"app.py": APP},
        READ,
        call("edit", file_path="app.py", old_string="factor=420)", new_string="factor=CHANGED)"),
        READ,
        call("edit", file_path="app.py", old_string=source()[20], new_string="    replaced = 1"),
    )
    assert all(f"{number}: {line}\n" in first for number, line in enumerate(source(), 1))
    assert "61:     value_60 = compute(value_59, factor=CHANGED)" in second
    assert "[1-59 unchanged]" in second
    assert source()[20] not in second
    assert edited == edited_again == "Edited."
    assert "    replaced = 1\n" in (web.sandbox.folder / tmp_path.name / "app.py").read_text()


def test_a_repeat_straight_after_a_reduction_is_whole_and_cancels_the_saving(play, control):
    session, (_first, pointer, whole) = play({"app.py": APP}, READ, READ, READ)
    assert "[1-120 unchanged]" in pointer
    assert all(line in whole for line in source())
    reread, repeat = Ledger(control.db).latest(2, session=session, tool="read")
    assert (reread.technique, repeat.technique) == ("reread", "repeat")
    assert reread.saved + repeat.saved == -repeat.after


def test_a_repeat_after_compaction_is_whole(play, web):
    session, _results = play({"app.py": APP}, READ, Say("Long thoughts. " * 300))
    play({}, Say("More thoughts."), session=session)
    web.sandbox.model.script(Say("Summary: read app.py."))
    assert web.command(session, "/compact")["kind"] == "success"
    _session, results = play({}, READ, session=session)
    assert len(results) == 1
    assert all(line in results[0] for line in source())


def test_a_result_that_dsh_prunes_comes_again_while_the_others_stay_known(play):
    long = source(400, "long")
    read_long = call("read", file_path="long.py")
    no_summary = Fail(400)
    files = {"app.py": APP, "long.py": "\n".join(long)}
    _session, (_app, pruned, long_again, app_again) = play(
        files, READ, read_long, OVERFLOW, no_summary, read_long, READ
    )
    assert long[200] not in pruned
    assert all(line in long_again for line in long)
    assert "[1-120 unchanged]" in app_again


def test_a_result_with_an_image_is_left_alone_each_time(play, web, control, tmp_path):
    (web.sandbox.workspace(tmp_path.name) / "dot.png").write_bytes(base64.b64decode(png()["data"]))
    look = call("read_image", file_path="dot.png")
    session, (first, _pause, second) = play({}, look, PAUSE, look)
    sent = web.sandbox.model.of(session)[-1].messages
    assert str(sent).count("'type': 'image'") == 2
    assert first == second
    assert Ledger(control.db).latest(1, session=session, tool="read_image") == []


def test_real_outputs_reach_the_model_with_their_facts(play):
    names = ["sqlite-select-zh", "python-progress-zh", "python-carriage-returns", "node-ticks", "ls-grep"]
    outputs = {name: recorded()[name] for name in names}
    files = outputs | faking("pytest", [recorded()["pytest-prints"]])
    _session, (*whole, tests) = play(files, *(bash(f"sh -c 'cat {name}'") for name in names), TESTS)
    assert whole == list(outputs.values())
    assert CASES["pytest-prints"]["fact"] in tests
    assert "lines of passing tests" in tests


def test_a_failure_in_the_middle_of_a_log_that_dsh_would_spill_arrives(play, control):
    lines = [*passing(440), "tests/test_api.py::test_refund FAILED", *passing(440), "1 failed"]
    session, (short,) = play(faking("pytest", lines, status=1), TESTS)
    assert "test_refund FAILED" in short
    assert short.endswith(".txt]\n[exit code: 1]")
    whole = Path(re.search(r"Full text: (.+)\]", short)[1]).read_text()
    assert whole == "\n".join([*lines, "[exit code: 1]"])
    (entry,) = eventually(lambda: Ledger(control.db).latest(9, session=session, technique="noise"))
    assert len(whole) > 55_000
    assert entry.before == pytest.approx(estimate(whole[:50_000]), rel=0.02)


def test_what_dsh_spills_or_caps_is_left_to_it(play):
    files = JOB | {"job.txt": "\n".join(chatter(1_200))}
    _session, (spilled, capped) = play(files, LONG_JOB, call("grep", pattern="shard", path="job.txt"))
    assert "Full formatted result stored at" in spilled.splitlines()[-1]
    assert "Full grep result stored at" in capped.splitlines()[-1]


def test_a_read_gets_its_text_back_when_compaction_removes_what_it_points_at(play, web):
    session, (read,) = play({"app.py": APP}, READ, PAUSE, READ, OVERFLOW, Say("Summary: read app.py."))
    assert "[1-120 unchanged]" in web.sandbox.model.of(session)[3].results[-1]
    assert read.endswith(as_read(source()).partition("</path>")[2])
    assert play({}, session=session)[1] == [read]


def test_an_output_gets_its_text_back_too_or_says_that_it_is_gone(play, control):
    def lose_originals(_request):
        shutil.rmtree(Originals(control.db, control.home).folder)
        return OVERFLOW

    files = JOB | {"job.txt": "\n".join(chatter(90))}
    assert play(files, LONG_JOB, PAUSE, LONG_JOB, OVERFLOW, Say("Summary."))[1] == [files["job.txt"]]
    _session, (gone,) = play(files, LONG_JOB, PAUSE, LONG_JOB, lose_originals, Say("Summary."))
    assert gone.startswith("[Lines left out; their text is no longer above.")


def test_a_fork_restores_its_pointers_and_keeps_the_originals_of_a_deleted_parent(play, web, control):
    long = source(400, "long")
    part = call("read", file_path="long.py", offset=180, limit=60)
    files = PASSING | {"long.py": "\n".join(long)}
    parent, (tests, *_reads) = play(files, TESTS, call("read", file_path="long.py"), part)
    fork = web.rpc("session/fork", request={"sessionId": parent})["sessionId"]
    assert long[200] in play({}, OVERFLOW, Fail(400), session=fork)[1][2]
    eventually(lambda: control.db.value("SELECT 1 FROM originals WHERE session = ?", fork))
    file = Path(re.search(r"Full text: (.+)\]", tests)[1])
    released = [control.db.execute(Originals.forget["originals"], each).fetchall() for each in (parent, fork)]
    assert [(f"outputs/{file.name}",) in files for files in released] == [False, True]


def test_pruning_restores_a_pointer_of_an_earlier_dsh_and_the_session_reopens(sandbox):
    sandbox.install()
    long = source(400, "long")
    part = call("read", file_path="long.py", offset=180, limit=60)
    with WebDsh(sandbox) as web:
        session = web.create(sandbox.workspace("long", {"long.py": "\n".join(long)}))
        sandbox.model.script(call("read", file_path="long.py"), part, session=session)
        web.run(session, "Work")
    assert "[180-239 unchanged]" in sandbox.model.requests[-1].results[1]
    for script in ([OVERFLOW, Fail(400)], []):
        with WebDsh(sandbox) as web:
            sandbox.model.script(*script, session=session)
            web.run(session, "Go on")
        pruned, restored = sandbox.model.of(session)[-1].results
        assert (long[200] in pruned, long[200] in restored) == (False, True)


def test_the_model_reads_the_original_back_and_the_panel_has_both_texts(play, control):
    session, (short, recalled) = play(PASSING, TESTS, read_original)
    assert passing(400)[200] not in short
    assert all(line in recalled for line in passing(400))
    eventually(lambda: Ledger(control.db).latest(1, session=session, technique="reread"))
    (cut,) = Ledger(control.db).latest(1, session=session, technique="noise")
    assert Originals(control.db, control.home).texts(cut.id) == (PASSING["pytest.txt"], short)


@pytest.mark.parametrize("obstacle", ["the limit", "the disk"])
def test_with_no_room_for_the_original_nothing_is_cut_and_the_timeline_says_so_once(play, control, obstacle):
    folder = Originals(control.db, control.home).folder
    if obstacle == "the limit":
        control.config.set("savings.originals_mb", 0)
    else:
        shutil.rmtree(folder, ignore_errors=True)
        folder.touch()
    try:
        session, results = play(PASSING, TESTS, TESTS)
    finally:
        if folder.is_file():
            folder.unlink()
    assert results == [PASSING["pytest.txt"]] * 2
    query = "SELECT count(*) FROM journal WHERE session = ? AND level = 'warning' AND kind = 'savings'"
    assert eventually(lambda: control.db.value(query, session)) == 1


def test_sessions_do_not_point_at_each_others_results(play):
    for _session in range(2):
        assert source()[50] in play({"app.py": APP}, READ)[1][0]


def test_a_session_that_others_crowd_out_gets_whole_results_and_keeps_its_count(play, web, control):
    idle, _results = play({"app.py": APP}, READ)
    files = {f"{name}.txt": "".join(f"{name} {line}\n" for line in range(2_000)) for name in range(8)}
    for _busy in range(2):
        play(files, *(call("read", file_path=name) for name in files))
    _idle, (_first, again) = play({}, READ, session=idle)
    assert all(line in again for line in source())
    assert len(web.sandbox.model.of(idle)) == 4
    eventually(lambda: Ledger(control.db).requests(idle) == 4)


def test_a_program_gets_whole_results_and_the_model_is_not_pointed_at_them(play):
    code = (
        "const sizes = []; for (const _ of [1, 2]) "
        "sizes.push((await tools.read({file_path: 'app.py'})).lines.length);"
        "return sizes.join(' ')"
    )
    _session, results = play({"app.py": APP}, call("run_code", code=code, description="Read"), preset="ptc")
    assert "120 120" in results[0]


def test_off_and_dry_runs_leave_results_alone(play, control):
    control.config.set("savings", {"level": "off"})
    session, results = play(PASSING, TESTS)
    assert results == [PASSING["pytest.txt"]]
    assert Ledger(control.db).latest(1, session=session) == []

    control.config.set("savings", {"dry_run": True})
    session, results = play(PASSING, TESTS)
    assert results == [PASSING["pytest.txt"]]
    report = savings_report(control, current_bills(control))
    assert report.dry_run.tokens > 3_000
    assert session not in report.by_session or report.by_session[session].tokens <= 0


def test_a_rule_applies_once_saved_and_is_suspended_when_it_costs_more(play, control):
    rule = {"id": "top", "match": {"tool": "bash"}, "then": [{"act": "readFileSlice", "lines": 2}]}
    control.config.set("savings.rules", [rule])
    _session, (digest, _recalled, _pause, later) = play(
        JOB, LONG_JOB, read_original, PAUSE, bash("sh ./job.sh")
    )
    assert digest.startswith("\n".join(chatter(2)) + "\n[This is a digest by the user's rule top")
    assert "rule top" not in later
    (status,) = rule_statuses(control)
    assert (status.state, status.hits, status.rereads) == ("suspended", 1, 1)


def test_the_ledger_prices_later_requests_as_cached(play, control):
    session, _results = play(PASSING, TESTS, PAUSE, PAUSE, PAUSE)
    eventually(lambda: Ledger(control.db).requests(session) == 5)
    (cut,) = [
        part for part in Ledger(control.db).sums() if (part.session, part.technique) == (session, "noise")
    ]
    assert cut.carried == 3 * cut.tokens
    read_logs(control)
    (row,) = (each for each in list_sessions(control) if each.id == session)
    saved = savings_report(control, current_bills(control)).by_session[session].money
    assert row.saved == pytest.approx(saved / (row.cost + saved))
    assert savings_report(control, current_bills(control)).bill_share is not None


def test_our_own_tools_and_prompt_are_booked_once(play, web, control):
    session, _results = play({}, PAUSE)
    play({}, PAUSE, session=session)
    booked = [entry.subject for entry in Ledger(control.db).latest(99, session=session, technique="schema")]
    assert len(booked) == len(set(booked))
    assert set(booked) & set(web.sandbox.model.of(session)[0].tools)


def test_a_child_is_not_pointed_at_what_only_its_parent_read(play, web):
    errand = "Look at app.py for me."
    web.sandbox.model.follow([READ], lambda asked: errand in asked.user_text)
    session, _results = play({"app.py": APP}, READ, call("subagent", description="look", prompt=errand))
    requests = web.sandbox.model.requests
    asked = eventually(lambda: [each for each in list(requests) if each.session != session and each.results])
    assert source()[50] in asked[0].results[0]


def test_tools_that_are_added_later_are_booked_with_the_cache_that_was_lost(play, web, control):
    session = web.create()
    web.command(session, "/tier strong")  # Pro loses its cache with a new tool, and flash does not.
    play({}, PAUSE, session=session)
    before = eventually(lambda: Ledger(control.db).declared(session))
    web.command(session, "/graded on")
    play({}, session=session)
    (lost,) = eventually(lambda: Ledger(control.db).latest(9, session=session, technique="cache"))
    assert (lost.saved, lost.rebilled > 1_000) == (0, True)
    assert Ledger(control.db).declared(session) > before


def test_a_new_persona_is_booked_as_the_prompt_that_was_sent_again(play, web, control):
    session, _results = play({})
    web.command(session, "/reasoning band spec")
    play({}, session=session)
    play({}, session=session)
    (again,) = Ledger(control.db).latest(9, session=session, technique="notes", subject="persona")
    assert again.after > 200


def test_the_routers_wider_tools_and_new_persona_are_booked_as_lost_cache(play, web, control):
    def forget(_request):
        web.sandbox.model.cache.clear()

    def causes():
        lost = Ledger(control.db).latest(9, session=session, technique="cache")
        return [entry.subject for entry in lost]

    control.config.set("reasoning.preset", "standard")
    session = web.create()
    web.command(session, "/tier strong")
    play({}, call("read", file_path="none"), forget, session=session)
    (tools,) = eventually(causes)
    assert "persona" not in tools
    web.command(session, "/reasoning band spec")
    play({}, forget, session=session)
    eventually(lambda: causes() == ["persona", tools])


def test_a_reviewer_sees_whole_results(web, tmp_path):
    workspace = web.sandbox.workspace(tmp_path.name, {"app.py": APP})
    session = in_review(web, group("Texts", item("English", verify="redteam")), cwd=workspace)
    web.sandbox.model.follow([READ, READ], lambda asked: "structured_output" in asked.tools)
    order(web, session, "approve", check_in("English"))
    first, second = [each for each in web.sandbox.model.requests if each.session != session][-1].results
    assert first == second
    assert source()[50] in second
