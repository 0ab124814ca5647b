"""The lines under the top bar that say what is wrong and what to do. In the demo, what to try."""

from typing import TYPE_CHECKING

from textual.content import Content

from dshsuite.i18n import _
from dshsuite.text import one_line
from dshsuite_tui.widgets.marks import MUTED
from dshsuite_tui.widgets.text import Text

if TYPE_CHECKING:
    from dshsuite.client.health import Finding

MAX_FINDINGS = 2


class Notice(Text):
    def show_findings(self, findings: "list[Finding]", install_key: str, hint: str = "") -> None:
        """Show the worst findings, or else the hint."""
        self.display = bool(findings or hint)
        self.set_class(not findings, "-hint")
        if not findings:
            self.show(hint)
            return
        worst_first = sorted(findings, key=lambda finding: finding.level != "error")
        self.show(Content("\n").join(_line(each, install_key) for each in worst_first[:MAX_FINDINGS]))


def _line(finding: "Finding", install_key: str) -> Content:
    mark = ("✕ ", "b $text-error") if finding.level == "error" else ("! ", "b $text-warning")
    remedy = _("Press {key} to install.", key=install_key) if finding.check == "adapter" else finding.remedy
    return Content.assemble(mark, one_line(finding.text, 400), " ", (remedy, MUTED))
