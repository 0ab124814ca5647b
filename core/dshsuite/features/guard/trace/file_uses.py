"""Records the files that a command reads, writes and removes, by its arguments or by a redirect."""

from functools import partial

from dshsuite.features.guard.acts import Act, Loss, files_of
from dshsuite.features.guard.loss.commands import CommandLosses
from dshsuite.features.guard.loss.unpacking import loss_from, unpacking_by
from dshsuite.features.guard.programs import Program
from dshsuite.features.guard.syntax.shell import DOWNLOAD, LISTING, Command, bounded
from dshsuite.features.guard.trace.printing import listed_by, printed_by
from dshsuite.features.guard.trace.state import RECENT, STDIN, ShellState

_READ_NOTHING = ("git", "ls", "test")
"""Naming a file to one of these does not show that its content is used."""


def follow_arguments(state: ShellState, act: Act, program: Program, command: Command, stdin: str) -> str:
    """Note the files of a program and what it would destroy, and return what it would print."""
    name, options = act.subject, act.options
    assert options
    files = list(files_of(name, program, options))
    is_edit = partial(_is_edit, state, command)
    act.loss = CommandLosses(state.losses, state.cwd, is_edit).of(name, program, options, files)
    unpacking = unpacking_by(name, options)
    if unpacking:
        act.loss = loss_from(unpacking, state.losses, state.path, is_from_git=_has_archived_commit(state))
    if program.read and not options.has(program.read.unless):
        files += [("read", path) for path in command.reads]
    given = stdin + "".join([state.content(path) for kind, path in files if kind == "read"])
    printed = listed_by(name, options, given, state.losses, state.cwd)
    printed = printed or printed_by(name, program, options, given, state.cwd, state.place.suite)
    for kind, path in files:
        if kind != "write":
            state.note(kind, path)
            continue
        _write(state, path, printed, act.loss)
        if act.loss and not any(is_edit(state.path(word), state.path(path)) for word in options.operands):
            state.note("replace", path)
    if printed == DOWNLOAD:
        for address in options.operands:  # It may be saved under the name that it has on the server.
            state.files[state.path(address.partition("?")[0].rpartition("/")[2])] = DOWNLOAD
    if not program.only_reads and not program.read:
        state.note_suite_mentions(
            [*options.operands, *(word for words in options.flags.values() for word in words)]
        )
    return printed


def follow_redirects(state: ShellState, pipeline: list[Command], printed: str) -> None:
    """Note the files that the last command of the pipeline redirects its output to."""
    command = pipeline[-1]
    for path in command.writes:
        if not path.startswith(("/dev/", "$null")):
            target = state.path(path)
            if _is_input(state, target, pipeline):  # The shell empties it before anything can read it.
                state.note("truncate", path)
            elif not _is_edit(state, command, "", target):
                note_replacement(state, path)
            state.files.pop(target, None)
        _write(state, path, printed)
    for path in command.appends:
        _write(state, path, printed)
        if not path.startswith(("/dev/", "$null")):
            state.losses.create(state.path(path))
    if command.words[:1] == ["tee"] and not any(word.startswith(("-a", "--a")) for word in command.words):
        for path in command.words[1:]:
            if _is_input(state, state.path(path), pipeline[:-1]):
                state.note("truncate", path)


def note_replacement(state: ShellState, path: str) -> None:
    loss = state.losses.replace(state.path(path)) + Loss(rule="overwrite/only-copy")
    state.note("replace", path, loss=loss)


def _write(state: ShellState, path: str, content: str, loss: Loss | None = None) -> None:
    if path not in ("/dev/null", "$null", *STDIN):
        state.note("write", path, loss=loss and Loss(loss.files, is_known=loss.is_known))
        target = state.path(path)
        state.files[target] = bounded(state.files.get(target, "") + content)


def _has_archived_commit(state: ShellState) -> bool:
    return any(
        act.subject == "git" and act.options and act.options.operands[:1] == ["archive"]
        for act in state.acts[-RECENT:]
    )


def _is_input(state: ShellState, path: str, pipeline: list[Command]) -> bool:
    readers = [command for command in pipeline if command.words[:1] not in (["echo"], ["printf"])]
    words = [word for command in readers for word in (*command.words[1:], *command.reads)]
    return any(state.path(word) == path for word in words if not word.startswith("-"))


def _is_edit(state: ShellState, command: Command, source: str, target: str) -> bool:
    """Whether the new content of `target` may have been computed from its old one, earlier in the call.

    The new content is the file `source` if there is one, and else what the command is given.
    """
    is_computed = source in state.files if source else LISTING in "".join([command.stdin, *command.words])
    for act in state.acts[-RECENT:] if is_computed else ():
        if (act.kind, act.subject) == ("read", target):
            return True
        may_read = source and act.subject not in _READ_NOTHING and act.command != state.command
        if may_read and act.options and target in map(state.path, act.options.operands):
            return True
    return False
