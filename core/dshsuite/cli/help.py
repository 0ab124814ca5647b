"""Help pages and usage errors in the user's language. Those of cyclopts are only in English."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

from cyclopts import exceptions

from dshsuite.i18n import _

if TYPE_CHECKING:
    from cyclopts.help import HelpEntry, HelpPanel
    from rich.console import Console, ConsoleOptions, RenderableType


class HelpFormatter:
    def render_usage(self, console: "Console", _options: "ConsoleOptions", usage: Any) -> None:
        console.print(_("Usage: {form}", form=usage), style="bold", markup=False, highlight=False)

    def render_epilogue(self, console: "Console", _options: "ConsoleOptions", epilogue: Any) -> None:
        console.print(epilogue, style="dim")

    def __call__(self, console: "Console", options: "ConsoleOptions", panel: "HelpPanel") -> None:
        from rich.padding import Padding
        from rich.table import Column, Table
        from rich.text import Text

        if not panel.entries:
            return
        table = Table.grid(Column(style="cyan", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
        for entry in panel.entries:
            name = " ".join(filter(None, (", ".join(entry.display_labels), entry.metavar)))
            table.add_row(Text(entry.positional_label or name), _description(entry))
        title = {"Commands": _("Commands:"), "Arguments": _("Arguments:"), "Parameters": _("Options:")}
        console.print(Text(title[str(panel.title)], "bold"), Padding.indent(table, 2), "")


def _description(entry: "HelpEntry") -> "RenderableType":
    from rich.console import Group
    from rich.text import Text

    facts = (
        entry.choices and _("One of {choices}.", choices=", ".join(entry.choices)),
        entry.default and _("Default: {value}.", value=entry.default),
    )
    remark = " ".join(fact for fact in facts if fact)
    return Group(*filter(None, (entry.description, Text(remark, "dim"))))


def explain_misuse(error: exceptions.CycloptsError) -> str:
    command = " ".join(("dshsuite", *(error.command_chain or ())))
    return _("{problem}\nSee {command} --help.", problem=_problem(error), command=command)


def _problem(error: exceptions.CycloptsError) -> str:
    argument, unused = error.argument, error.unused_tokens or [""]
    name = argument.name if argument else ""
    match error:
        case exceptions.UnknownCommandError() if unused[0].startswith("-"):
            return _("Name a command before {option}.", option=unused[0])
        case exceptions.UnknownCommandError():
            return _with_suggestion(_("{name} is not a command.", name=unused[0]), unused[0], error.app or ())
        case exceptions.UnknownOptionError(token=token, argument_collection=known):
            typed = token.keyword or token.value
            return _with_suggestion(
                _("{name} is not an option.", name=typed), typed, (each.name for each in known)
            )
        case exceptions.UnusedCliTokensError():
            return _with_suggestion(
                _("{text} was not expected.", text=" ".join(unused)), unused[0], error.app or ()
            )
        case exceptions.MissingArgumentError():
            return _("{name} needs a value.", name=name)
        case exceptions.RepeatArgumentError(token=token):
            return _("{name} is given twice.", name=token.keyword)
        case exceptions.ValidationError(exception_message=reason):
            return _("{place}: {reason}", place=name, reason=reason)
        case exceptions.CoercionError(token=token) if argument and token:
            choices = argument.get_choices()
            if choices:
                return _("{text} is not one of {choices}.", text=token.value, choices=", ".join(choices))
            return _("{text} is not a valid value for {name}.", text=token.value, name=name)
    return str(error)


def _with_suggestion(problem: str, typed: str, known: Iterable[str]) -> str:
    close = get_close_matches(typed, list(known), 1, cutoff=0.7)
    return _("{problem} Did you mean {name}?", problem=problem, name=close[0]) if close else problem
