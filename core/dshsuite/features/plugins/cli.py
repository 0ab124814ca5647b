"""The verbs under `dshsuite plugins`."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from dshsuite.cli.common import HomeOption, JsonOption, control_of, print_json, print_table, say, warn
from dshsuite.features.plugins import api as plugins
from dshsuite.features.plugins.api import Form, state_label
from dshsuite.i18n import _
from dshsuite.text import one_line

ProfileOption = Annotated[
    str | None, Parameter(metavar="NAME", help=_("Only this DSH profile. Defaults to all that run."))
]
PluginFolder = Annotated[str, Parameter(help=_("The folder that holds the plugin's package.json."))]
Name = Annotated[str, Parameter(help=_("The plugin's name, or a unique part of it."))]
ProposalId = Annotated[str, Parameter(help=_("The id that dshsuite plugins pending shows."))]

app = App(name="plugins", help=_("Load, reload and remove local plugins in a running DSH."))


@app.default
@app.command(name="list", help=_("List each plugin's state, schema size, counters and last error."))
def list_plugins(*, json: JsonOption = False, home: HomeOption = None) -> None:
    found = plugins.overview(control_of(home)).plugins
    if json:
        print_json(found)
    elif not found:
        warn(_("No plugin is injected. Load one with dshsuite plugins inject DIR."))
    else:
        headings = (_("name"), _("profile"), _("state"), _("schema"), _("loads"), _("failures"))
        print_table((*headings, _("last error")), map(_row, found), right=(3, 4, 5))


def _row(plugin: plugins.PluginStatus) -> tuple[str, ...]:
    counts = map(str, (plugin.schema_size, plugin.loads, plugin.failures))
    return (plugin.name, plugin.profile, state_label(plugin.state), *counts, one_line(plugin.error or ""))


@app.command(help=_("Load a plugin. It reloads when you save, and when DSH restarts."))
def inject(folder: PluginFolder, /, *, profile: ProfileOption = None, home: HomeOption = None) -> None:
    say(plugins.inject(control_of(home), folder, profile))


@app.command(help=_("Load a plugin's current code. This ends a quarantine."))
def reload(name: Name, /, *, profile: ProfileOption = None, home: HomeOption = None) -> None:
    say(plugins.reload(control_of(home), name, profile))


@app.command(help=_("Copy a plugin into the profile, for DSH to load by itself."))
def install(folder: PluginFolder, /, *, profile: ProfileOption = None, home: HomeOption = None) -> None:
    say(plugins.install(control_of(home), folder, profile))


@app.command(help=_("Unload an injected or installed plugin. Its source stays."))
def remove(name: Name, /, *, profile: ProfileOption = None, home: HomeOption = None) -> None:
    say(plugins.remove(control_of(home), name, profile))


@app.command(help=_("Show the code that models want to run."))
def pending(*, json: JsonOption = False, home: HomeOption = None) -> None:
    proposals = plugins.overview(control_of(home)).proposals
    if json:
        print_json(
            [{"id": p.id, "session": p.session, "title": str(p.title), "code": p.shown} for p in proposals]
        )
        return
    for proposal in proposals:
        say(f"{proposal.title}\n{proposal.shown}")
        say(_("To allow this with all of DSH's rights: dshsuite plugins approve {id}\n", id=proposal.id))
    if not proposals:
        warn(_("Nothing waits for approval."))


@app.command(help=_("Let a model's code run, with all of DSH's rights."))
def approve(id: ProposalId, /, *, home: HomeOption = None) -> None:
    say(plugins.decide(control_of(home), id, approved=True))


@app.command(help=_("Refuse a model's code, and tell it why."))
def reject(
    id: ProposalId,
    why: Annotated[str, Parameter(show_default=False, help=_("What the model is told."))] = "",
    /,
    *,
    home: HomeOption = None,
) -> None:
    say(plugins.decide(control_of(home), id, approved=False, reason=why))


@app.command(help=_("Write a plugin in plain JavaScript to start from."))
def new(
    folder: Annotated[Path, Parameter(help=_("A new or empty folder."))],
    /,
    *,
    name: Annotated[
        str | None, Parameter(metavar="NAME", help=_("The package's name. Defaults to the folder's."))
    ] = None,
    form: Annotated[
        Form, Parameter(help=_("A tool, a timer with a model call, a settings page, or all three."))
    ] = "toolkit",
    home: HomeOption = None,
) -> None:
    say(plugins.create(control_of(home), folder, name, form))


@app.command(help=_("Take a throw-away plugin through its life in each running DSH."))
def self_test(*, profile: ProfileOption = None, json: JsonOption = False, home: HomeOption = None) -> int:
    results = plugins.self_test(control_of(home), profile)
    if json:
        print_json(results)
    else:
        for host, checks in results.items():
            for check in checks:
                say(f"{'ok   ' if check.passed else 'FAIL '} {host}: {check.name}")
    return 0 if all(check.passed for checks in results.values() for check in checks) else 1
