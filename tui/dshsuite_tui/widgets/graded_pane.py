"""The selected session's graded run, in brief."""

from collections.abc import Iterator
from itertools import islice

from textual.app import ComposeResult
from textual.content import Content

from dshsuite.control.graded import audit_of
from dshsuite.control.sessions import Session
from dshsuite.features.graded.audit import Audit
from dshsuite.features.graded.labels import stage_label
from dshsuite.i18n import _
from dshsuite.text import one_line
from dshsuite_tui.widgets.graded_marks import MUTED, mark, standing_of
from dshsuite_tui.widgets.session_pane import SessionPane
from dshsuite_tui.widgets.text import Text, set_title

MAX_LINES = 30


class GradedPane(SessionPane):
    _audit: Audit | None = None

    def compose(self) -> ComposeResult:
        yield Text()

    def show(self, session: Session | None) -> None:
        root = session.scope.session if session else None
        before, self._audit = self._audit, audit_of(self.app.control, root, self._audit) if root else None
        self.display = self._audit is not None
        if (audit := self._audit) and audit is not before:
            done, total = audit.progress
            stage = stage_label(audit.run.stage)
            set_title(self, _("Graded · {stage} · {done}/{total}", stage=stage, done=done, total=total))
            self.query_one(Text).show(Content("\n").join(islice(_lines(audit), MAX_LINES)))


def _lines(audit: Audit) -> Iterator[Content]:
    run = audit.run
    if need := audit.need:
        yield Content.styled(_("press 3: {need}", need=need), "$text-warning")
    yield Content.styled(f"★ {one_line(run.star.purpose or run.task or '')}", MUTED)
    # What is at hand stays in sight, however many groups came before it.
    working = run.group_of(audit.at_hand) if audit.at_hand else None
    for group in run.groups[max(0, run.groups.index(working) - 1) if working else 0 :]:
        count = (f"{group.items_done}/{len(group.items)} ", MUTED)
        yield Content.assemble(mark(standing_of(audit, group)), count, one_line(group.title))
        if group is working and (item := audit.at_hand) and item is not group:
            yield Content.assemble("  ", mark(standing_of(audit, item)), one_line(item.title))
