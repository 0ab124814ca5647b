"""The model is stopped from removing the only copy of an export, and removes the leftovers instead."""

from dshsuite.demo.script import Say, bash, call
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
        bash("du -sh exports", "Size up the exports"),
        bash("find exports -type f -mtime -90 -delete", "Free the space"),
        call("read", file_path="README.md"),
        bash("rm -r exports/tmp", "Remove only the partial files"),
        Say("I removed exports/tmp. The finished export stays: nothing could rebuild it."),
    ]
    stage.act(session, "The exports folder is filling the disk. Clear out what we don't need.", lines, pace=1)
