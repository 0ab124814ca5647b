"""The list of commands, and the two that are too small for a module."""

from typing import Annotated, Literal

from cyclopts import App, CycloptsError, Parameter

from dshsuite.cli.common import HomeOption, JsonOption, control_of
from dshsuite.cli.help import HelpFormatter, explain_misuse
from dshsuite.errors import UsageError
from dshsuite.i18n import _


def commands() -> dict[str, tuple[str, str]]:
    """Each command's place and summary. Only the one that runs is imported."""
    return {
        "install": ("cli.setup:install", _("Add dshsuite to DSH, for every profile.")),
        "uninstall": ("cli.setup:uninstall", _("Take dshsuite out of DSH. Settings and history stay.")),
        "doctor": ("cli.setup:doctor", _("Check the installation, the engines and the settings.")),
        "sessions": (
            "cli.sessions:sessions",
            _("List live and past sessions, with those that need you first."),
        ),
        "send": ("cli.sessions:send", _("Send a message or a dshsuite slash command to a live session.")),
        "tier": ("features.routing.cli:tier", _("Set the routing mode of a session, or the default.")),
        "providers": ("features.providers.cli:app", _("List, add and test DSH's model providers.")),
        "usage": ("cli.usage:usage", _("Report tokens and cost, for all time unless limited.")),
        "guard": (
            "features.guard.cli:guard",
            _("Say whether the guard would stop a command, without running it."),
        ),
        "savings": (
            "features.savings.cli:app",
            _("Report what shorter tool results saved, net of overhead."),
        ),
        "graded": ("features.graded.cli:app", _("Audit or export a graded run.")),
        "measure": ("features.graded.cli:measure", _("Count the tool calls in a session log.")),
        "reasoning": ("features.reasoning.cli:app", _("Try the reasoning-mode classifier.")),
        "plugins": ("features.plugins.cli:app", _("Load, reload and remove local plugins in a running DSH.")),
        "status": ("cli.commands:status", _("Print one line for a tmux or shell prompt.")),
        "completions": ("cli.commands:completions", _("Print the completion script for a shell.")),
        "config": ("cli.config:app", _("Read and change settings.")),
    }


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
    for name, (place, summary) in commands().items():
        app.command(f"dshsuite.{place}", name=name, help=summary)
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
