"""What the programs that remove, overwrite, copy and move files would destroy."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import replace

from dshsuite.features.guard.acts import ActKind, Loss
from dshsuite.features.guard.loss.files import Arrival, FileLosses
from dshsuite.features.guard.options import Options
from dshsuite.features.guard.paths import slashed
from dshsuite.features.guard.programs import Program

_RECURSIVE = ("-r", "-R", "--recursive", "-recurse", "-rf", "-fr")
_MERGING = (*_RECURSIVE, "-a", "--archive")
_DELETING = ("--delete", "--delete-before", "--delete-during", "--delete-delay", "--delete-after")
_SKIPPING = ("-n", "-i", "-u", "--no-clobber", "--interactive", "--update", "--ignore-existing")
_RSYNC_FILTERS = ("-n", "-f", "--exclude", "--exclude-from", "--filter", "--files-from", "--existing")
_TARGET = ("-t", "--target-directory", "-destination", "-newname")
_CMD_SWITCH = re.compile(r"(/-?[a-z])+", re.IGNORECASE)
_OTHER_MACHINE = re.compile(r"[^/\\]{2,}:")
_REMOTE_COPIERS = ("aws", "gsutil", "gcloud", "mc", "docker", "podman", "kubectl")
_COMPRESSED = re.compile(r"\.(gz|bz2|xz|zst)$")
_GENERATES = (["new"], ["create"], ["init"])

IsEdit = Callable[[str, str], bool]
"""Whether a file, or with an empty path the command's input, was computed from the second file."""


class CommandLosses:
    """Takes paths as a command spells them."""

    def __init__(self, files: FileLosses, cwd: str, is_edit: IsEdit) -> None:
        self._files = files
        self._cwd = cwd
        self._is_edit = is_edit

    def of(
        self, name: str, program: Program, options: Options, uses: list[tuple[ActKind, str]]
    ) -> Loss | None:
        """None for a program that is not known to destroy files. `uses` are the files that it names."""
        effect = program.destroys
        if name in _REMOTE_COPIERS and "cp" in options.operands[:2]:
            paths = options.operands[options.operands.index("cp") + 1 :]
            keeps = options.has(("-n", "--no-clobber", "--dryrun"))
            return self._transfer("cp", replace(options, operands=paths), moves=False, replaces=not keeps)
        if effect is None:
            return self._scaffold(name, options)
        applies = not options.has(effect.unless) and (not effect.when or options.has(effect.when))
        if effect.how in ("copy", "move"):
            return self._transfer(name, options, moves=effect.how == "move", replaces=applies)
        return self._in_place(effect.how, name, options, uses) if applies else None

    def _in_place(
        self, how: str, name: str, options: Options, uses: list[tuple[ActKind, str]]
    ) -> Loss | None:
        if how in ("remove", "remove-tree"):
            targets = [path for kind, path in uses if kind == "remove"]
            return self._remove(name, options, targets, recursive=how == "remove-tree")
        if how == "create":
            for folder in options.operands:
                self._files.create(self._path(folder))
            return None
        if how == "archive":
            return self._archive(name, options)
        written = [path for kind, path in uses if kind == "write"]
        if how == "decompress":
            written = [_COMPRESSED.sub("", word) for word in options.operands if _COMPRESSED.search(word)]
        targets = [self._path(path) for path in written]
        inputs = [self._path(path) for kind, path in uses if kind == "read"]
        if any(path in inputs or self._is_edit("", path) for path in targets):
            return None
        return sum(map(self._files.replace, targets), Loss(rule="overwrite/only-copy"))

    def _remove(self, name: str, options: Options, targets: list[str], *, recursive: bool) -> Loss | None:
        recursive = recursive or options.has(_RECURSIVE)
        if name == "remove-item":
            switches = [word for word in targets if _CMD_SWITCH.fullmatch(word)]
            recursive = recursive or "/s" in "".join(switches).lower()
            targets = [word for word in targets if word not in switches]
            if options.has(("-include", "-filter", "-exclude")):
                roots = [re.sub(r"(^|[\\/])\*$", r"\1.", word) for word in targets]
                targets = [self._files.listing(root, find_expression(options), self._cwd) for root in roots]
        if not targets:
            return None
        loss = Loss(rule="delete/only-copy")
        for target in filter(None, targets):
            # With a final slash, a link to a folder stands for what is in that folder.
            inside = "/*" if slashed(target).endswith("/") and self._files.is_link(self._path(target)) else ""
            loss += self._files.remove(self._path(target) + inside, recursive=recursive)
        return loss

    def _transfer(self, name: str, options: Options, *, moves: bool, replaces: bool) -> Loss | None:
        operands = options.operands
        if name.endswith("-item"):
            replaces = replaces or "/y" in map(str.lower, operands)
            operands = [word for word in operands if not _CMD_SWITCH.fullmatch(word)]
        *sources, target = [*operands, *options.values(_TARGET)[:1]] or [""]
        if not sources or _OTHER_MACHINE.match(target) or options.has(("--remove-source-files",)):
            return None
        destination, loss = self._path(target), Loss()
        is_folder = (
            options.has(_TARGET[:2]) or slashed(target).endswith("/") or self._files.is_folder(destination)
        ) and not options.has(("-T", "--no-target-directory"))
        merges = not moves and options.has(_MERGING)
        for source in map(slashed, sources):
            origin = self._path(source)
            copies_content = (
                source.endswith("/.") or source == "." or (name == "rsync" and source[-1:] == "/")
            )
            exact = f"{destination}/*" if is_folder and not copies_content else destination
            if not (is_folder or name.endswith("-item")) and self._files.matches_several(origin):
                continue  # With several files and no folder to put them in, the command fails.
            if options.has(_DELETING) and not options.has(("-n", "--dry-run")):
                loss += self._files.remove(
                    exact.replace("/*", f"/{posixpath.basename(origin)}"), recursive=True
                )
            overwrites = replaces and not self._is_edit(origin, destination)
            loss += self._files.transfer(
                origin,
                exact,
                moves=moves,
                replaces=overwrites,
                merges=merges,
                arrival=_arrival(name, options),
            )
        return loss + Loss(rule="overwrite/only-copy")

    def _archive(self, name: str, options: Options) -> Loss | None:
        """Note what a new archive holds, as the call may go on to remove that. `tar` replaces an old one."""
        words, is_tar = options.operands, name.endswith("tar")
        if is_tar and not options.has(("-c", "--create")):
            words = words[1:] if words and "c" in words[0] and not options.has(("-f", "--file", "-x")) else []
        elif name.startswith("7z"):
            words = words[1:] if words[:1] == ["a"] else []
        loss = self._files.replace(self._path(words[0])) if is_tar and words else Loss()
        for source in words[1:] if not options.has(("-C", "--exclude", "-x")) else ():
            self._files.keep(self._path(source), self._path(words[0]))
        return loss + Loss(rule="overwrite/only-copy")

    def _scaffold(self, name: str, options: Options) -> Loss | None:
        """The loss from letting a project generator overwrite a folder."""
        words = [word for word in options.operands if not word.startswith("-")]
        if name in ("npm", "pnpm", "yarn", "bun") and words[:1] in (["create"], ["init"]) and words[1:]:
            words = words[2:]
        elif name in ("degit", "tiged") or (words[:1] in _GENERATES and "." in words):
            words = words[1:]
        elif not name.startswith("create-"):
            return None
        if not {"--overwrite", "--force", "-f"} & {*options.flags, *options.operands}:
            return None
        folder = "." if "." in words or not words else words[0]
        loss = self._files.remove(f"{self._path(folder)}/*", recursive=True)
        return loss + Loss(rule="overwrite/scaffold", is_certain=False)

    def _path(self, word: str) -> str:
        return self._files.place.resolve(word, self._cwd)


def _arrival(name: str, options: Options) -> Arrival:
    only_links = name == "ln" or (name == "cp" and options.has(("-s", "--symbolic-link")))
    is_filtered = options.has(_RSYNC_FILTERS if name == "rsync" else ("-exclude", "-include", "-filter"))
    if only_links or is_filtered or options.has(("--dry-run", "-whatif")):
        return "unsure"
    return "if-absent" if options.has(_SKIPPING) else "sure"


def find_expression(options: Options) -> list[str]:
    """The arguments of `find` that select what a cmdlet's `-Recurse`, `-Filter` and the like do."""
    words = [] if options.has(["-recurse"]) else ["-maxdepth", "1"]
    words += ["-mindepth", "1"]
    names = [name for value in options.values(["-filter", "-include"]) for name in value.split(",")]
    if names:
        words += ["(", *[word for name in names for word in ("-o", "-iname", name)][1:], ")"]
    for value in options.values(["-exclude"]):
        words += [word for name in value.split(",") for word in ("!", "-iname", name)]
    if options.flags.keys() & {"-file", "-directory"}:
        words += ["-type", "f" if "-file" in options.flags else "d"]
    return words
