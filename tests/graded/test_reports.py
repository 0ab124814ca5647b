"""The audit, the report and `measure`."""

import json

import pytest
from markdown_it import MarkdownIt
from zstandard import compress

from dshsuite.errors import Refusal
from dshsuite.features.graded.api import export_report, stored_audit
from dshsuite.features.graded.labels import audit_figures
from dshsuite.features.graded.report import markdown
from dshsuite.features.graded.store import Runs
from tests.graded.plans import approved, group, item, told


def audited(control, run):
    Runs(control.db).add("job", None, run, 0)
    return stored_audit(control, "job")


def test_a_guide_that_is_delivered_twice_shows_in_the_audit(control):
    number = audited(control, approved(group("A", item("x")))).row.id
    for key in ("l1-guidance", "focus:A:x", "focus:A:x", "focus:A:x#1"):
        Runs(control.db).log(number, "delivered", key)

    fields = stored_audit(control, "job").audit_fields()

    assert (fields["uniqueRate"], fields["dupKeys"]) == (0.75, ["focus:A:x"])
    assert fields["injections"] == {"l1-guidance": 1, "focus:*": 3}


def test_the_red_team_figure_follows_the_verdicts_that_stand(control):
    def tone(run):
        return next(each.tone for each in audit_figures(audited(control, run)) if each.name == "red team")

    gated = approved(group("A", item("x", verify="redteam")))
    rejected = told(gated, "fail", "wrong")
    runs = approved(group("A", item("x"))), gated, rejected, told(rejected, "pass")
    assert list(map(tone, runs)) == [None, "warning", "error", "success"]


def test_a_plans_text_stays_text_in_the_report(control, tmp_path):
    hostile = "# a | <b>b</b> ![c](d)\n``` \x1b[2J"
    audit = audited(control, approved(group("A", item("x", spec=hostile, accept=[hostile], check=hostile))))

    html = MarkdownIt("commonmark").enable("table").render(markdown(audit))

    assert html.count("# a | &lt;b&gt;b&lt;/b&gt; ![c](d)") == 3
    assert "\x1b" not in html
    export_report(audit, tmp_path / "report.md")
    with pytest.raises(Refusal, match="exists"):
        export_report(audit, tmp_path / "report.md")


def called(name, arguments, number, *, error=False):
    result = {"message": {"source": {"callId": number}, "content": [{"isError": error}]}}
    return [
        {"type": "tool/call", "data": {"callId": number, "name": name, "arguments": arguments}},
        {"type": "tool/result", "data": result},
    ]


CHECK_IN = json.dumps({"level": "L2", "title": "secret", "status": "completed"})
EVENTS = [
    *called("read_image", "{}", 1),
    *called("mark_task", "{broken", 2, error=True),
    *called("mark_task", CHECK_IN, 3, error=True),
    {"type": "tool/ptc-dispatch", "data": {"name": "bash", "arguments": {"command": "secret"}}},
    *called("mark_task", CHECK_IN, 4),
    {"type": "tool/code-dispatch", "data": {"name": "mark_task", "arguments": json.loads(CHECK_IN)}},
]
LINES = ["not JSON", "[]", "", *map(json.dumps, EVENTS)]


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(LINES).encode(),
        "\r\n".join([*LINES[3:], *LINES[:3]]).encode("utf-8-sig"),
        b"".join(compress(f"{line}\n".encode()) for line in LINES),
    ],
    ids=["plain", "saved-on-windows", "compressed"],
)
def test_measure_counts_accepted_marks_and_effort_per_item(cli, tmp_path, content):
    (log := tmp_path / "session.log").write_bytes(content)

    counted = cli("measure", log, "--json").json

    assert (counted["marks"], counted["refusedMarks"], counted["badArguments"]) == (2, 2, 1)
    assert (counted["badLines"], counted["nested"]) == (2, 2)
    assert counted["toolBreakdown"] == {"read_image": 1, "bash": 1}
    assert counted["items"] == [{"tools": 2, "readImages": 1}, {"tools": 0, "readImages": 0}]
    assert [segment["tools"] for segment in counted["segments"]] == [2, 1, 3]
    assert "secret" not in cli("measure", log).out + json.dumps(counted)


def test_measure_refuses_what_is_no_log(cli, tmp_path):
    (notes := tmp_path / "notes.txt").write_bytes(b"hello \xff\n")
    assert [cli("measure", path).status for path in (notes, tmp_path / "missing", tmp_path)] == [1, 1, 1]
