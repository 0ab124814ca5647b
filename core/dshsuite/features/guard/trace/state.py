"""The state of the simulated shell, with the acts that it has recorded so far."""

import posixpath
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from dshsuite.features.guard.acts import Act, ActKind, Loss
from dshsuite.features.guard.loss.files import FileLosses
from dshsuite.features.guard.options import Options
from dshsuite.features.guard.paths import Place
from dshsuite.features.guard.state.workspace import Workspace
from dshsuite.features.guard.syntax.shell import LISTING, Command, bounded, unnumbered

MAX_PATH = 4_096
RECENT = 50
"""How many acts or commands to look back at."""
STDIN = ("-", "/dev/stdin")
POSITIONAL = "123456789@"


class ShellState:
    def __init__(self, place: Place, workspace: Workspace | None) -> None:
        self.place = place
        self.losses = FileLosses(place, workspace)
        self.acts: list[Act] = []
        self.variables = {
            "HOME": place.user_home,
            "USERPROFILE": place.user_home,
            "DSH_HOME": place.dsh_home,
            "PWD": place.cwd,
            "SHELL": "sh",
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), "/tmp"),
        }
        self.files: dict[str, str] = {}
        """What the call itself has put into files, which it may go on to run."""
        self.pipeline: list[Command] = []
        """The latest command that has ended, after those that were piped into it."""
        self.command = ""
        """The present simple command, as it is reported."""
        self.via = ""
        """While a script on disk is read: the command of the call that runs it."""
        self.is_guess = False
        """The present script was pieced together from code, so a syntax error in it means nothing."""
        self.command_count = 0

    @property
    def cwd(self) -> str:
        return self.variables["PWD"]

    def path(self, word: str) -> str:
        return self.place.resolve(word, self.cwd)

    def content(self, word: str) -> str:
        return self.files.get(self.path(word), LISTING)

    def note(
        self, kind: ActKind, subject: str, options: Options | None = None, loss: Loss | None = None
    ) -> Act:
        if kind not in ("run", "code", "sql"):
            subject = bounded(self.path(subject), MAX_PATH)
        command = unnumbered(self.command or subject)
        self.acts.append(Act(kind, unnumbered(subject), command, self.cwd, options, loss, self.via))
        return self.acts[-1]

    def note_suite_mentions(self, words: Sequence[str]) -> None:
        """Note the arguments that could be paths in our own folder."""
        is_near = "suite" in self.cwd.casefold().split("/")
        for word in words:
            if (is_near or "suite" in word.casefold()) and len(word) < MAX_PATH // 2:
                self.note("name", word)

    def set_arguments(self, arguments: Sequence[str]) -> None:
        """Set `$1` to `$9` and `$@`."""
        self.variables |= zip(POSITIONAL, [*arguments, *[""] * 9], strict=False)
        self.variables["@"] = " ".join(arguments)

    @contextmanager
    def subshell(self) -> Iterator[None]:
        outer = dict(self.variables)
        try:
            yield
        finally:
            self.variables = outer

    def change_folder(self, name: str, target: str) -> None:
        """Follow `cd`, `pushd` or `popd`. The state is kept in variables, so a subshell restores it."""
        here, known = self.cwd, self.variables
        if name.startswith("push"):
            known["DIRSTACK"] = bounded(f"{here}\n{known.get('DIRSTACK', '')}")
        if name.startswith("pop"):
            target, _, known["DIRSTACK"] = known.get("DIRSTACK", "").partition("\n")
        elif target == "-":
            target = known.get("OLDPWD", "$OLDPWD")
        folder = self.path(target)
        if self.losses.is_missing(folder):
            may_be_made = any(posixpath.basename(folder) in act.command for act in self.acts[-RECENT:-1])
            self.losses.doubtful_folders.update([] if may_be_made else [folder])
        known["PWD"], known["OLDPWD"] = folder, here
