"""What an agent is told about restores and about the user's remarks."""

from collections.abc import Sequence
from pathlib import Path

from dshsuite.datafiles import Texts
from dshsuite.features.checkpoints.plans import RestorePlan, Reversal, worth_listing
from dshsuite.text import backticks_around
from dshsuite.trees.diffs import Hunk, quoted

TEXTS = Texts(Path(__file__).with_name("texts.yaml"))

NOTICE_PATHS = 40
REMARK_LINES = 60
REMARK_COLUMNS = 400


def restore_notice(plan: RestorePlan, done: Sequence[Reversal]) -> str | None:
    listed = worth_listing(done)
    if not listed:
        return None
    lines = [TEXTS.fill(f"path.{each.action}", path=quoted(each.path)) for each in listed[:NOTICE_PATHS]]
    if len(listed) > NOTICE_PATHS:
        lines.append(TEXTS.fill("path.more", count=len(listed) - NOTICE_PATHS))
    scope = TEXTS.fill("scope.turn", turn=plan.turn) if plan.turn else TEXTS["scope.session"]
    return TEXTS.fill("undone" if plan.undoes else "restored", scope=scope, paths="\n".join(lines))


def remark_message(path: str, hunk: Hunk, text: str) -> str:
    lines = [
        line.decode(errors="replace").rstrip("\r\n")[:REMARK_COLUMNS] for line in hunk.lines[:REMARK_LINES]
    ]
    if len(hunk.lines) > REMARK_LINES:
        lines.append(TEXTS.fill("cut", count=len(hunk.lines) - REMARK_LINES))
    shown = "\n".join((hunk.header, *lines))
    return TEXTS.fill("remark", path=quoted(path), hunk=shown, fence=backticks_around(shown), text=text)
