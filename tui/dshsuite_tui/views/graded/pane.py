"""The pane that summarises the selected session's graded run."""

from collections.abc import Iterator
from itertools import islice

from textual.app import ComposeResult
from textual.content import Content

from dshsuite.contracts.session import Session
from dshsuite.features.graded.api import Audit, audit_of, proofs_label, stage_label
from dshsuite.i18n import _
from dshsuite.text import one_line
from dshsuite_tui.base.session_pane import SessionPane
from dshsuite_tui.views.graded.marks import mark, mark_of
from dshsuite_tui.widgets.marks import MUTED
from dshsuite_tui.widgets.text import Text, set_subtitle, set_title

MAX_LINES = 30


class GradedPane(SessionPane):
    _audit: Audit | None = None
    _shown_with: tuple[str, bool] | None = None

    def compose(self) -> ComposeResult:
        yield Text()

    def show(self, session: Session | None) -> None:
        root = session.scope.session if session else None
        audit = audit_of(self.app.control, root, self._audit) if root else None
        view_key = self.app.key_of("view.graded", "3")
        self.display = audit is not None
        self.is_urgent = bool(audit and audit.run.is_live)
        is_waiting = bool(session and session.state == "waiting")  # Then the Now pane says what for.
        if audit and (audit is not self._audit or (view_key, is_waiting) != self._shown_with):
            (done, total), stage = audit.progress, stage_label(audit.run.stage)
            set_title(self, _("Graded · {stage} · {done}/{total}", stage=stage, done=done, total=total))
            set_subtitle(self, _("press {key} to open", key=view_key))
            self.query_one(Text).show(
                Content("\n").join(islice(_lines(audit, with_need=not is_waiting), MAX_LINES))
            )
        self._audit, self._shown_with = audit, (view_key, is_waiting)


def _lines(audit: Audit, *, with_need: bool) -> Iterator[Content]:
    run, current = audit.run, audit.current_node
    if audit.need and with_need:
        yield Content.styled(str(audit.need), "$text-warning")
    if run.proofs:
        yield Content(proofs_label(run))
    yield Content.styled(f"★ {one_line(run.star.purpose or run.task or '')}", MUTED)
    # Start just before the current group, so that it is visible in a long plan.
    working = run.group_of(current) if current else None
    first = max(0, run.groups.index(working) - 1) if working else 0
    for group in run.groups[first:]:
        count = (f"{group.items_done}/{len(group.items)} ", MUTED)
        yield Content.assemble(mark(mark_of(audit, group)), count, one_line(group.title))
        if current and group is working and current is not group:
            yield Content.assemble("  ", mark(mark_of(audit, current)), one_line(current.title))
