"""How a changed file is drawn, in the pane and in the full view."""

from textual.content import Content

from dshsuite.features.checkpoints.api import Caveat, ChangedFile, ChangeOverview, LineCounts, wording
from dshsuite.i18n import _, ngettext
from dshsuite_tui.widgets.marks import MUTED

ADDED, REMOVED, WARNING = "$text-success", "$text-error", "$text-warning"
_LETTER_STYLES = {"added": ADDED, "modified": WARNING, "deleted": REMOVED}


def letter(file: ChangedFile) -> Content:
    change = file.change
    return Content.styled(wording.LETTERS[change.kind], _LETTER_STYLES[change.kind])


def name(file: ChangedFile, width: int) -> Content:
    """Return the path. If it is too long, its start gives way."""
    label = wording.path_label(file.change)[-2 * width :]
    while Content(label).cell_length > max(width, 2):
        label = f"…{label[2:]}"
    return Content.styled(label, f"strike {MUTED}" if file.change.is_taken_back else "")


def extent(file: ChangedFile) -> Content:
    """Return the lines added and removed, or the reason why there are none to count."""
    if file.change.is_taken_back:
        return Content.styled(_("taken back"), MUTED)
    if not file.change.is_certain:
        return Content.styled(_("whose?"), WARNING)
    if file.change.unsaved or (file.counts and file.counts.form == "unsaved"):
        return Content.styled(_("not saved"), WARNING)
    if file.counts and file.counts.form == "binary":
        return Content.styled(_("binary"), MUTED)
    return line_counts(file.counts)


def line_counts(counts: LineCounts | None) -> Content:
    figures = [(counts.added, "+", ADDED), (counts.removed, "−", REMOVED)] if counts else []
    return Content(" ").join(
        Content.styled(f"{sign}{count}", style) for count, sign, style in figures if count
    )


def summary(overview: ChangeOverview) -> str:
    files = ngettext("{count} file", "{count} files", len(overview.files))
    return f"{files} {line_counts(overview.total).plain}".rstrip()


def caveat_lines(caveats: list[Caveat]) -> list[Content]:
    """Return a line for each, with the failures first."""
    ordered = sorted(caveats, key=lambda caveat: not caveat.is_failure)
    return [
        Content.styled(f"! {caveat.text}", REMOVED if caveat.is_failure else WARNING) for caveat in ordered
    ]
