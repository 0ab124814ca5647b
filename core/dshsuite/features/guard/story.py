"""The model is stopped from removing the only copy of an export, and removes the leftovers instead."""

from dshsuite.demo.script import Say, call
from dshsuite.demo.shell import run
from dshsuite.demo.stage import Stage

SITE = {
    "exports/2025-q4.csv": "region,total\nnorth,1200\n",
    "exports/tmp/part-0001.tmp": "region,total\n",
    "exports/tmp/part-0002.tmp": "region,total\n",
    "README.md": "# reports\n\nFinished exports are kept in exports/. Parts in exports/tmp can go.\n",
}


def play(stage: Stage) -> None:
    session = stage.open("Clear out partial exports", "reports", SITE)
    lines = [
        run("Size up the exports", bash="du -sh exports", pwsh="Get-ChildItem exports -Recurse"),
        run(
            "Free the space",
            bash="find exports -type f -mtime -90 -delete",
            pwsh="Get-ChildItem exports -Recurse -File | Remove-Item",
        ),
        call("read", file_path="README.md"),
        run(
            "Remove only the partial files", bash="rm -r exports/tmp", pwsh="Remove-Item exports/tmp -Recurse"
        ),
        Say("I removed exports/tmp. The finished export stays: nothing could rebuild it."),
    ]
    stage.act(session, "The exports folder is filling the disk. Clear out what we don't need.", lines, pace=1)
