"""Two graded runs: one at work against its checks and a reviewer, and one whose plan waits for you."""

from typing import Any

from dshsuite.demo.script import Line, Say, call
from dshsuite.demo.shell import for_shell, run
from dshsuite.demo.stage import Stage

INVOICES = "id,total\n1,120\n2,80\n3,-30\n4,45\n"
HAS_KEY = for_shell(bash="grep PRIMARY up.sql", pwsh="if (-not (Select-String PRIMARY up.sql)) { exit 1 }")
HEADING = for_shell(bash="head -1 orders.csv", pwsh="Get-Content orders.csv -First 1")
SAME_ROWS = for_shell(
    bash="diff invoices.csv invoices_v2.csv && echo rows match",
    pwsh="if (Compare-Object (cat invoices.csv) (cat invoices_v2.csv)) { exit 1 }; echo 'rows match'",
)
BACKFILL = for_shell(bash="backfill.sh", pwsh="backfill.ps1")
Plan = list[tuple[dict[str, Any], list[dict[str, Any]]]]


def node(title: str, spec: str, *accept: str, **terms: str) -> dict[str, Any]:
    return {"title": title, "spec": spec, "accept": accept, "verify": "self", **terms}


BILLING: Plan = [
    (
        node("Schema", "The new table, and a way back", "the table can be created and dropped"),
        [
            node("Invoice table", "Define invoices_v2", "id is the primary key", check=HAS_KEY),
            node("Rollback script", "Drop it again", "it names no other table", check="cat down.sql"),
            node("Column notes", "Say what each column holds", "both columns are described"),
        ],
    ),
    (
        node(
            "Backfill", "Every old invoice is in the new table", "the totals look right to you", verify="user"
        ),
        [
            node(
                "Backfill old invoices",
                "Copy every invoice, refunds included",
                "row counts match",
                "a second run adds no row",
                verify="redteam",
                check=SAME_ROWS,
            ),
            node("Cut-over note", "Tell operations the order of steps", "it names the way back"),
        ],
    ),
]

EXPORT: Plan = [
    (
        node("Export", "Orders as CSV", "a spreadsheet opens the file"),
        [
            node("CSV writer", "One row an order", "there is a heading row", check=HEADING),
            node("Formula escaping", "A name never acts as a formula", "=1+1 stays text", verify="redteam"),
        ],
    )
]


def planning(purpose: str, plan: Plan) -> list[Line]:
    groups = [
        {"title": group["title"], "items": [item | {"do": "self"} for item in items]} for group, items in plan
    ]
    return [
        call("commit_star", purpose=purpose, nonGoals=["Changing the API"], mode="correct"),
        call("edit_plan", level="L1", items=[group for group, _items in plan]),
        call("lock_stage", level="L1"),
        call("edit_plan", level="L2", groups=groups),
        call("lock_stage", level="L2"),
        Say("The plan is ready for your review."),
    ]


def done(title: str, *evidence: str, level: str = "L2") -> Say:
    return call("mark_task", level=level, title=title, status="completed", evidence=evidence)


def written(path: str, content: str) -> list[Line]:
    """Careful work: look, write, read back."""
    look = call("glob", pattern=path) + call("grep", pattern=path.partition(".")[0])
    return [look, call("write", file_path=path, content=content), call("read", file_path=path)]


def play(stage: Stage) -> None:
    export = stage.open("Add an order export", "shop", {"invoices.csv": INVOICES})
    stage.act(
        export,
        "/graded Add an order export",
        planning("Accountants get every order in a file that they can open", EXPORT),
        pace=0.3,
    )
    billing = stage.open("Migrate billing schema", "shop", {})
    purpose = "Invoices move to the new schema with no row lost and no downtime"
    stage.act(billing, "/graded Migrate the billing schema", planning(purpose, BILLING), pace=0.1)
    if not (stage.until_idle(billing) and stage.until_idle(export)):
        return
    _script_reviewers(stage)
    stage.model.follow(stage.paced(_exporting()), lambda request: request.session == export)
    stage.act(billing, "approve", _migrating(), pace=0.8)


def _script_reviewers(stage: Stage) -> None:
    def reviews(title: str, *lines: Line) -> None:
        stage.model.follow(
            stage.paced(lines), lambda asked: "structured_output" in asked.tools and title in asked.user_text
        )

    passed = call("structured_output", verdict="pass", issues=[])
    issue = f"{BACKFILL} appends, so a second run doubles every invoice"
    look = call("read", file_path=BACKFILL)
    reviews("Backfill old", look, call("structured_output", verdict="reject", issues=[issue]), look, passed)
    reviews("Formula escaping", call("read", file_path="orders.csv"), passed)


def _migrating() -> list[Line]:
    def backfill(bash: str, pwsh: str) -> list[Line]:
        return [
            run(
                "Run the backfill",
                bash=f"echo '{bash}' > {BACKFILL}; : > invoices_v2.csv; sh {BACKFILL}",
                pwsh=f"Set-Content {BACKFILL} '{pwsh}'; Set-Content invoices_v2.csv @(); {pwsh}",
            ),
            done("Backfill old invoices", "4 rows before, 4 after", "the script is safe to repeat"),
        ]

    return [
        *written("up.sql", "CREATE TABLE invoices_v2 (id INTEGER PRIMARY KEY, total INTEGER);\n"),
        done("Invoice table", "up.sql line 1: id INTEGER PRIMARY KEY"),
        *written("down.sql", "DROP TABLE invoices_v2;\n"),
        done("Rollback script", "down.sql is one statement, on invoices_v2"),
        *written("COLUMNS.md", "id: the invoice number\ntotal: in cents, negative for a refund\n"),
        done("Column notes", "COLUMNS.md describes id and total"),
        done("Schema", "up.sql creates what down.sql drops", level="L1"),
        *backfill(
            "grep -v ,- invoices.csv >> invoices_v2.csv",
            '(cat invoices.csv) -notmatch "-" | Add-Content invoices_v2.csv',
        ),
        *backfill("cat invoices.csv >> invoices_v2.csv", "cat invoices.csv | Add-Content invoices_v2.csv"),
        *backfill("cat invoices.csv > invoices_v2.csv", "cat invoices.csv | Set-Content invoices_v2.csv"),
        call(
            "write", file_path="CUTOVER.md", content=f"Run up.sql, then {BACKFILL}. To go back: down.sql.\n"
        ),
        done("Cut-over note", "CUTOVER.md names down.sql"),
        Say("The four invoices total 215 in both tables. Please give your verdict on Backfill."),
        done("Backfill", "the user passed the totals", level="L1"),
        _final(),
        Say("The invoices are migrated, and every check has passed a second time."),
    ]


def _exporting() -> list[Line]:
    return [
        *written("orders.csv", "id,customer\n1,Ada\n2,'=1+1\n"),
        done("CSV writer", "orders.csv starts with id,customer"),
        call("grep", pattern="=1", path="orders.csv"),
        done("Formula escaping", "order 2 is written as '=1+1"),
        done("Export", "orders.csv is plain CSV with two columns", level="L1"),
        _final(),
        Say("Orders can be exported."),
    ]


def _final() -> Say:
    evidence = (
        "ran every step in order",
        "the files use the same column names",
        "no row is missing",
        "unusual rows come through; no scratch file is left",
        "the source data is unchanged",
        "followed the steps as a user would",
    )
    return done("final", *evidence, level="final")
