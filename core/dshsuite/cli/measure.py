"""`measure`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from dshsuite.cli.common import (
    HomeOption,
    JsonOption,
    print_json,
    print_table,
    say,
    warn,
)
from dshsuite.errors import Refusal
from dshsuite.features.graded import measure as counting
from dshsuite.i18n import _


def measure(
    log: Annotated[Path, Parameter(help=_("A session log, plain or compressed."))],
    /,
    *,
    json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    figures = counting.measure(log)
    if not figures["events"]:
        raise Refusal(_("{path} holds no events of a DSH session.", path=log))
    if figures["damaged"]:
        warn(_("{path} is damaged. Only the part before the damage is counted.", path=log))
    if json:
        print_json(figures)
        return
    labels = {
        "events": _("events"),
        "badLines": _("unreadable lines"),
        "tools": _("tool calls"),
        "nested": _("nested calls"),
        "readImages": _("image reads"),
        "marks": _("accepted marks"),
        "markL2": _("marks of items"),
        "markL1": _("marks of groups"),
        "refusedMarks": _("refused marks"),
        "badArguments": _("marks with bad arguments"),
        "redteam": _("red-team verdicts"),
    }
    totals = [(label, str(figures[key])) for key, label in labels.items()]
    print_table((_("figure"), _("count")), totals, right={1})
    say("")
    print_table(
        (_("tool"), _("calls")), [(n, str(c)) for n, c in figures["toolBreakdown"].items()], right={1}
    )
    say("")
    names = [_("first third"), _("middle third"), _("last third")]
    names += [_("item {number}", number=number) for number in range(1, len(figures["items"]) + 1)]
    spans = [
        (name, str(span["tools"]), str(span["readImages"]))
        for name, span in zip(names, figures["segments"] + figures["items"], strict=True)
    ]
    print_table((_("span"), _("calls"), _("image reads")), spans, right={1, 2})
    if figures["fallingEffort"]:
        say(_("Effort per item is falling."))
