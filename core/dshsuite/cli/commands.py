"""The list of commands."""

from typing import Literal

from cyclopts import App

from dshsuite.i18n import _


def commands() -> dict[str, tuple[str, str]]:
    """Each command's place and summary. Only the one that runs is imported."""
    return {
        "install": ("setup:install", _("Add dshsuite to DSH, for every profile.")),
        "uninstall": ("setup:uninstall", _("Take dshsuite out of DSH. Settings and history stay.")),
        "doctor": ("setup:doctor", _("Check the installation, the engines and the settings.")),
        "sessions": ("sessions:sessions", _("List live and past sessions.")),
        "send": ("sessions:send", _("Send a message, or one of our slash commands, to a session.")),
        "tier": ("tier:tier", _("Set the routing mode of a session, or the default.")),
        "usage": ("usage:usage", _("Report tokens and cost.")),
        "guard": ("guard:guard", _("Say whether the guard would deny a command. Nothing is run.")),
        "savings": ("savings:app", _("Report what shorter tool results saved, or would have.")),
        "graded": ("graded:app", _("Audit or export a graded run.")),
        "measure": ("graded:measure", _("Count the effort in a session log.")),
        "reasoning": ("reasoning:app", _("Try the reasoning-mode classifier.")),
        "plugins": ("plugins:app", _("Load, reload and remove local plugins in a running DSH.")),
        "status": ("status:status", _("Print one line for a tmux or shell prompt.")),
        "completions": ("commands:completions", _("Print the completion script for a shell.")),
        "config": ("config:app", _("Read and change settings.")),
    }


def build_app() -> App:
    app = App(name="dshsuite", help=_("Watch and steer DeepSeek Harness. The panel is dshsuite-tui."))
    for name, (place, summary) in commands().items():
        app.command(f"dshsuite.cli.{place}", name=name, help=summary)
    return app


def completions(shell: Literal["bash", "zsh", "fish"], /) -> None:
    """Print the completion script for a shell."""
    print(build_app().generate_completion(shell=shell))
