"""`plugins`."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from dshsuite.cli.common import HomeOption, JsonOption, control_of, print_json, print_table, say
from dshsuite.control import plugins
from dshsuite.features.plugins.scaffold import Form, scaffold_files
from dshsuite.features.plugins.status import state_label
from dshsuite.i18n import _
from dshsuite.text import one_line

ProfileOption = Annotated[str | None, Parameter(help=_("Only this DSH profile. Defaults to all that run."))]

app = App(name="plugins", help="Load, reload and remove local plugins in a running DSH.")


@app.default
@app.command(name="list")
def list_plugins(*, json: JsonOption = False, home: HomeOption = None) -> None:
    """List each plugin's state, schema size, counters and last error."""
    found = plugins.overview(control_of(home)).plugins
    if json:
        print_json(found)
    elif not found:
        say(_("No plugin is injected. Load one with dshsuite plugins inject DIR."))
    else:
        headings = (
            _("name"),
            _("profile"),
            _("state"),
            _("schema"),
            _("loads"),
            _("failures"),
            _("last error"),
        )
        rows = (
            (
                *(each.name, each.profile, state_label(each.state)),
                *map(str, (each.schema_size, each.loads, each.failures)),
                one_line(each.error or ""),
            )
            for each in found
        )
        print_table(headings, rows, right=(3, 4, 5))


@app.command
def inject(folder: str, /, *, profile: ProfileOption = None, home: HomeOption = None) -> None:
    """Load the plugin in a folder. It reloads when you save, and comes back when DSH restarts."""
    say(plugins.inject(control_of(home), folder, profile))


@app.command
def reload(name: str, /, *, profile: ProfileOption = None, home: HomeOption = None) -> None:
    """Load what is in a plugin's folder now. This also ends a quarantine."""
    say(plugins.reload(control_of(home), name, profile))


@app.command
def install(folder: str, /, *, profile: ProfileOption = None, home: HomeOption = None) -> None:
    """Copy a plugin into the profile, so that DSH loads it with or without dshsuite."""
    say(plugins.install(control_of(home), folder, profile))


@app.command
def remove(name: str, /, *, profile: ProfileOption = None, home: HomeOption = None) -> None:
    """Unload a plugin, and undo its injection or installation. Its source stays."""
    say(plugins.remove(control_of(home), name, profile))


@app.command
def pending(*, json: JsonOption = False, home: HomeOption = None) -> None:
    """Show the code that models want to run."""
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
        say(_("Nothing waits for approval."))


@app.command
def approve(id: str, /, *, home: HomeOption = None) -> None:
    """Let the code run that `pending` showed under this id."""
    say(plugins.decide(control_of(home), id, approved=True))


@app.command
def reject(id: str, why: str = "", /, *, home: HomeOption = None) -> None:
    """Refuse a model's code, and tell it why."""
    say(plugins.decide(control_of(home), id, approved=False, reason=why))


@app.command
def new(folder: Path, /, *, name: str | None = None, form: Form = "toolkit", home: HomeOption = None) -> None:
    """Write a plugin in plain JavaScript into an empty folder.

    Args:
        folder: Where it goes.
        name: The package's name. Defaults to the folder's.
        form: A tool, a timer with a model call, a settings page, or all three.
    """
    control_of(home).require_writable()
    folder = folder.expanduser().resolve()
    files = scaffold_files(folder, name or folder.name.lower(), form)
    folder.mkdir(parents=True, exist_ok=True)
    for file, text in files.items():
        (folder / file).write_text(text, encoding="utf-8")
    say(_("Wrote {files}. Load it with dshsuite plugins inject {path}", files=", ".join(files), path=folder))


@app.command
def self_test(*, profile: ProfileOption = None, json: JsonOption = False, home: HomeOption = None) -> int:
    """Take a throw-away plugin through its life in each running DSH."""
    results = plugins.self_test(control_of(home), profile)
    if json:
        print_json(results)
    else:
        for host, checks in results.items():
            for check in checks:
                say(f"{'ok   ' if check.passed else 'FAIL '} {host}: {check.name}")
    return 0 if all(check.passed for checks in results.values() for check in checks) else 1
