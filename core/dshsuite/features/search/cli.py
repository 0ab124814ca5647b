"""The verb `search`."""

from datetime import datetime
from os.path import expanduser
from pathlib import Path, PureWindowsPath
from typing import Annotated

from cyclopts import Parameter

from dshsuite.cli.common import (
    HomeOption,
    JsonOption,
    control_of,
    positive,
    print_json,
    print_table,
    show_progress,
    warn,
)
from dshsuite.cli.usage import SinceOption, UntilOption, period_of, read_logs
from dshsuite.contracts.session import short_id
from dshsuite.features.search.api import Hit, Kind, Query, Search, kind_label
from dshsuite.i18n import _
from dshsuite.text import one_line

TABLE_ROWS = 50


def search(
    text: Annotated[
        str,
        Parameter(
            allow_leading_hyphen=True,
            help=_("In quotes: words that must all occur. Double quotes within keep a phrase together."),
        ),
    ],
    /,
    *,
    limit: Annotated[
        int | None, Parameter(validator=positive, help=_("The most hits. By default 50, and all in JSON."))
    ] = None,
    kind: Annotated[Kind | None, Parameter(help=_("Only texts of this kind."))] = None,
    project: Annotated[str | None, Parameter(help=_("Only in the folder with this name or path."))] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    if project and project.startswith((".", "~")):
        project = str(Path(expanduser(project)).resolve())  # noqa: PTH111 - Path's raises for an unknown user
    query = Query(text, kind, project, *period_of(since, until))
    query.check()
    control = control_of(home)
    read_logs(control)
    searcher = Search(control)
    for done, total in searcher.update():
        show_progress(_("indexing {done}/{total}", done=done, total=total))
    show_progress("")
    if json:
        print_json(searcher.find(query, limit))
        return
    limit = limit or TABLE_ROWS
    hits = searcher.find(query, limit + 1)
    if hits:
        headings = _("id"), _("when"), _("project"), _("turn"), _("kind"), _("text")
        print_table(headings, map(_as_row, hits[:limit]), right={3})
    if len(hits) > limit:
        warn(_("There are older hits. Raise --limit to see them."))
    elif not hits:
        warn(_("Nothing was found."))


def _as_row(hit: Hit) -> tuple[str, ...]:
    when, project = f"{datetime.fromtimestamp(hit.at):%Y-%m-%d %H:%M}", PureWindowsPath(hit.cwd or "").name
    return short_id(hit.session), when, one_line(project, 24), str(hit.turn), kind_label(hit.kind), hit.text
