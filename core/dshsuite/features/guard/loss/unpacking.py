"""What unpacking an archive over existing files would destroy."""

import posixpath
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from dshsuite.features.guard.acts import Loss
from dshsuite.features.guard.loss.files import FileLosses
from dshsuite.features.guard.options import Options
from dshsuite.features.guard.paths import is_within

_TAR_KEEPS = ("-k", "-O", "--keep-old-files", "--skip-old-files", "--to-stdout", "--backup")


class Unpacking(NamedTuple):
    archive: str
    folder: str = "."
    wanted: Sequence[str] = ()
    """Patterns for the members to unpack. None means all."""
    excluded: Sequence[str] = ()
    stripped: int = 0
    """How many folders are taken off the front of each name. -1 for all."""
    is_forced: bool = True
    """The command asks for overwriting. `tar` overwrites unasked."""

    def name_of(self, member: str) -> str | None:
        """Return a member's path within the folder, or None if it is left out."""
        if _is_among(member, self.excluded) or (self.wanted and not _is_among(member, self.wanted)):
            return None
        return "/".join(member.strip("/").split("/")[self.stripped :]) or None


def unpacking_by(name: str, options: Options) -> Unpacking | None:
    """Return what a command unpacks, or None if it overwrites nothing in that way."""
    first, *others = options.operands or ["-"]
    match name:
        case "tar" | "bsdtar" | "gtar":
            return _by_tar(options)
        case "unzip" if options.has(["-o"]) and not options.has(("-l", "-t", "-p", "-n")):
            folder = _last(options.values(["-d"]))
            return Unpacking(first, folder, others, options.values(["-x"]), -options.has(["-j"]))
        case "7z" | "7za" if first in ("x", "e") and others and options.has(["-y"]):
            return Unpacking(others[0], _last(options.values(["-o"])), others[1:], stripped=-(first == "e"))
        case "zipfile" | "tarfile" if options.has(("-e", "--extract")):
            return Unpacking(first, _last(others))
        case "expand-archive" if options.has(["-force"]) and not options.has(["-whatif"]):
            own_folder = posixpath.splitext(posixpath.basename(first))[0]
            return Unpacking(first, _last([own_folder, *others, *options.values(["-destinationpath"])]))
    return None


def loss_from(
    unpacking: Unpacking, files: FileLosses, resolve: Callable[[str], str], *, is_from_git: bool
) -> Loss:
    """An archive that cannot be read counts only where the command shows that it is aimed at files here."""
    folder = resolve(unpacking.folder)
    is_free = files.is_in_script or files.is_computed(folder) or files.place.is_temporary(folder)
    if is_free or files.look() is None:
        return Loss()
    from dshsuite.features.guard.state.archives import files_replaced  # Slow to import.

    def target_of(member: str) -> str | None:
        name = unpacking.name_of(member)
        return name and posixpath.normpath(f"{folder}/{name}")

    loss = Loss(rule="overwrite/only-copy")
    replaced = files_replaced(resolve(unpacking.archive), target_of)
    if replaced is not None:
        return sum(map(files.replace, replaced), loss)
    # Unpacked here with no more said, a tar file usually makes a folder of its own.
    is_aimed = unpacking.is_forced or unpacking.stripped or unpacking.wanted or folder != resolve(".")
    if not ((is_aimed or is_from_git) and is_within(folder, files.place.project)):
        return loss
    return loss + files.at_risk_in([target_of(each) or folder for each in unpacking.wanted] or [folder])


def _by_tar(options: Options) -> Unpacking | None:
    words = list(options.operands)
    has_mode = options.has(("-x", "-c", "-t", "-r", "-u", "--extract", "--get", "--create", "--list"))
    letters = words.pop(0) if words and not has_mode else ""  # The old style, as in `tar xzf`.
    extracts = "x" in letters or options.has(("-x", "--extract", "--get"))
    if not extracts or {"k", "O"} & {*letters} or options.has(_TAR_KEEPS):
        return None
    named = options.values(["--file"])
    has_operand = words and not named and ("f" in letters or options.has(("-f", "--file")))
    stripped = _last(options.values(["--strip-components"]))
    return Unpacking(
        words.pop(0) if has_operand else _last(named),
        _last(options.values(("-C", "--directory"))),
        words,
        options.values(["--exclude"]),
        int(stripped) if stripped.isdecimal() else 0,
        is_forced=options.has(["--overwrite"]),
    )


def _last(values: list[str]) -> str:
    return values[-1] if values else "."


def _is_among(member: str, patterns: Sequence[str]) -> bool:
    return any(is_within(member, pattern) or fnmatchcase(member, pattern) for pattern in patterns)
