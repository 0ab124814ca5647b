"""The command line's parser, with the shared commands and each feature's verbs."""

from typing import Annotated, Literal

from cyclopts import App, CycloptsError, Parameter

from dshsuite.cli.common import HomeOption, JsonOption, control_of
from dshsuite.cli.help import HelpFormatter, explain_misuse
from dshsuite.errors import UsageError
from dshsuite.i18n import _
from dshsuite.suite import FEATURES


def commands() -> dict[str, tuple[str, str]]:
    """Each command's import path and summary, by name. Only the command that runs is imported."""
    own = {
        "install": ("setup:install", _("Add dshsuite to DSH, for every profile.")),
        "bundle": ("setup:bundle", _("Write the tarball for dsh plugin add.")),
        "uninstall": ("setup:uninstall", _("Take dshsuite out of DSH. Settings and history stay.")),
        "doctor": ("setup:doctor", _("Check the installation, the engines and the settings.")),
        "sessions": ("sessions:sessions", _("List live and past sessions, with those that need you first.")),
        "new": ("starting:new", _("Start a session on a task, and print its id.")),
        "send": ("sessions:send", _("Send a message or a dshsuite slash command to a session.")),
        "wait": ("starting:wait", _("Wait until a session has finished, failed or needs you.")),
        "show": ("show:show", _("Print a session's conversation as Markdown.")),
        "compare": ("compare:compare", _("Run one task under several settings, within a budget.")),
        "comparisons": ("compare:comparisons", _("List, show, resume, stop or discard comparisons.")),
        "host": ("starting:host", _("Show or stop the background DSH.")),
        "usage": ("usage:usage", _("Report tokens and cost, for all time unless limited.")),
        "status": ("commands:status", _("Print one line for a tmux or shell prompt.")),
        "completions": ("commands:completions", _("Print the completion script for a shell.")),
        "config": ("config:app", _("Read and change settings.")),
    }
    found = {name: (f"dshsuite.cli.{target}", summary) for name, (target, summary) in own.items()}
    for entry in FEATURES:
        for verb in entry.verbs:
            found[verb.name] = entry.path("cli", verb.target), str(verb.summary)
    return found


def build_app() -> App:
    app = App(
        name="dshsuite",
        help=_("Watch and steer DeepSeek Harness. The panel is dshsuite-tui."),
        help_format="plaintext",
        help_formatter=HelpFormatter(),
        help_epilogue=_("Exit status: 0 done or allowed, 1 refused or unhealthy, 2 bad usage."),
    )
    app["--help"].help = _("Show this help. Every command takes it.")
    app["--version"].help = _("Print the version.")
    for name, (path, summary) in commands().items():
        app.command(path, name=name, help=summary)
    return app


def run_command(arguments: list[str]) -> int:
    app = build_app()
    try:
        outcome = app(arguments, print_error=False, exit_on_error=False, result_action="return_value")
    except CycloptsError as error:
        raise UsageError(explain_misuse(error)) from None
    return int(outcome or 0)


def completions(
    shell: Annotated[
        Literal["bash", "zsh", "fish"], Parameter(help=_("The shell that will load the script."))
    ],
    /,
    *,
    home: HomeOption = None,
) -> None:
    print(build_app().generate_completion(shell=shell))


def status(*, json: JsonOption = False, home: HomeOption = None) -> None:
    from dshsuite.cli.status import print_status

    print_status(control_of(home), json=json)
