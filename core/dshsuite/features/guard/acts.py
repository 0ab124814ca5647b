"""The single actions that a call would perform. Rules match these."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from dshsuite.features.guard.options import Options
from dshsuite.features.guard.programs import FileArguments, Program

ActKind = Literal["run", "write", "replace", "truncate", "remove", "read", "name", "code", "sql", "unclear"]

FILE_ACTS = ("write", "replace", "truncate", "remove", "read")
COLLISION = "overwrite/collision"

_OPERANDS = {
    "all": slice(None),
    "first": slice(1),
    "last": slice(-1, None),
    "after-first": slice(1, None),
    "before-last": slice(-1),
    "none": slice(0),
}


class LostFile(NamedTuple):
    """A file whose content git does not hold."""

    path: str
    modified_at: float
    blobs: tuple[bytes, ...] = ()
    """The ids of the versions of it that git would still hold."""


@dataclass(slots=True)
class Loss:
    """What an act would destroy. By default that is nothing."""

    files: list[LostFile] = field(default_factory=list)
    has_commits: bool = False
    """Commits that no ref would lead to any more."""
    is_known: bool = True
    """False if more may be lost than is listed."""
    is_certain: bool = True
    """False if some of the listed files may be spared."""
    rule: str = ""
    """The rule that stops the act if no other does."""

    def __add__(self, other: "Loss") -> "Loss":
        return Loss(
            self.files + other.files,
            self.has_commits or other.has_commits,
            self.is_known and other.is_known,
            self.is_certain and other.is_certain,
            other.rule if other.rule == COLLISION else self.rule or other.rule,
        )


@dataclass(slots=True)
class Act:
    kind: ActKind
    """`replace` follows a `write` that drops the old content, and `truncate` one that empties the command's
    own input. `name` is for a path that is handed to a program which may do anything with it."""
    subject: str
    """A program's name, an absolute path, code without its strings, or what is unclear."""
    command: str
    """The simple command that it comes from."""
    cwd: str
    options: Options | None = None
    loss: Loss | None = None
    """None where the guard has no way to work it out."""
    via: str = ""
    """For an act of a script on disk: the command of the call that runs the script."""


def files_of(name: str, program: Program, options: Options) -> Iterator[tuple[ActKind, str]]:
    """The files that a program would write, remove or print."""
    uses: tuple[tuple[ActKind, FileArguments | None], ...] = (
        ("write", program.write),
        ("remove", program.remove),
        ("read", program.read),
    )
    for kind, files in uses:
        if files and not options.has(files.unless) and (not files.when or options.has(files.when)):
            yield from ((kind, path) for path in _selected_paths(files, program, options))
    if name == "dd":
        for key, _, path in (operand.partition("=") for operand in options.operands):
            if key in ("if", "of"):
                yield "write" if key == "of" else "read", path


def _selected_paths(files: FileArguments, program: Program, options: Options) -> list[str]:
    flagged, operands = options.values(files.flags), options.operands
    if files.operands == "last":  # A copy, whose target may be a folder.
        targets, sources = (flagged, operands) if flagged else (operands[-1:], operands[:-1])
        names = [posixpath.basename(source.replace("\\", "/")) for source in sources]
        folders = [target for target in targets if flagged or _looks_like_folder(target)]
        return targets + [f"{folder}/{name}" for folder in folders for name in names]
    if files.operands == "after-first" and options.has(program.pattern_flags):
        return flagged + operands
    return flagged + operands[_OPERANDS[files.operands]]


def _looks_like_folder(path: str) -> bool:
    name = posixpath.basename(path.replace("\\", "/"))
    return "." not in name[1:] or name == ".."
