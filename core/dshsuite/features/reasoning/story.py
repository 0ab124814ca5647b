"""The reasoning router: a repair that starts with reading, and a build that goes through the phases."""

from dshsuite.demo.script import Say, call
from dshsuite.demo.shell import run
from dshsuite.demo.stage import Stage

TOTALS = '''\
def total(lines, discount=0):
    """The price of an order, in cents."""
    return sum(round(line.price * (1 - discount)) * line.count for line in lines)
'''

PAGE = "<!doctype html>\n<title>Status</title>\n<p>All systems are up.</p>\n"


def play(stage: Stage) -> None:
    repair = stage.open("Debug order totals", "checkout", {"totals.py": TOTALS})
    stage.dsh.command(repair, "/reasoning standard")
    stage.act(
        repair,
        "Discounted totals are broken by a cent. Debug totals.py, but don't create new files.",
        [
            call("grep", pattern="round"),
            call("read", file_path="totals.py"),
            Say("Each unit price is rounded before it is multiplied. Round once, on the sum."),
        ],
    )

    page = stage.open("Build a status page", "status", {})
    stage.dsh.command(page, "/reasoning phased")
    evidence = {"items": [{"label": "three lines", "kind": "run", "result": "3 index.html"}]}
    stage.act(
        page,
        "Build a static status page.",
        [
            call("phase_begin"),
            call("glob", pattern="*"),
            call("phase_advance", reason="the folder is empty"),
            call("todo_write", todos=[{"content": "Write index.html", "status": "in_progress"}]),
            call("write", file_path="index.html", content=PAGE),
            run("Check the page", bash="wc -l index.html", pwsh="(Get-Content index.html).Count"),
            call("delivery_check", file="index.html", evidence=evidence),
            Say("The page is in index.html."),
        ],
    )
