"""What a git command would destroy: uncommitted changes, untracked files or commits."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial
from glob import has_magic
from itertools import chain
from typing import NamedTuple

from dshsuite.features.guard.acts import Loss, LostFile
from dshsuite.features.guard.loss.files import FileLosses
from dshsuite.features.guard.options import Options, parse_options
from dshsuite.features.guard.paths import is_within, real_path
from dshsuite.features.guard.state.repository import Repository
from dshsuite.features.guard.state.workspace import Workspace

_FORCE = ("-f", "--force", "--discard-changes")
_RESOLVING = ("--ours", "--theirs", "-m", "--merge")
_SAVING_LESS = ("-n", "--dry-run", "-p", "--patch", "-i", "--interactive", "-S", "--staged")
_UNSTAGING = ("-S", "--staged", "--cached")
_EXCLUDED = re.compile(r":(?:[!^]|\(exclude\))(.*)")
_FROM_ROOT = re.compile(r":(?:/|\(top\))(.*)")


class _GitCall(NamedTuple):
    options: Options
    operands: list[str]
    """Those after the subcommand."""
    folder: str
    workspace: Workspace
    repository: Repository


_Judge = Callable[[_GitCall], Loss | None]


class GitLosses:
    """Follows the git commands of one call, as an earlier one may save what a later one discards."""

    def __init__(self, files: FileLosses) -> None:
        self._files = files
        self._saved, self._added = files.saved, files.staged
        self._kept: list[str] = []
        """Revisions that an earlier command has merged, pushed or given a new name."""
        self._diffed: list[str] | None = None
        """The paths of the latest `git diff`, which `git apply -R` may be given."""
        self._deleted: set[str] = set()
        self._has_switched = False

    def of(
        self, arguments: Sequence[str], valued: Collection[str], cwd: str, *, writes_file: bool
    ) -> Loss | None:
        """None for a command that destroys nothing, and for one whose effect is not known."""
        general = parse_options(arguments, valued, operands=0)
        options = parse_options(general.rest, valued)
        verb, *operands = options.operands or [""]
        folder = cwd
        for step in general.values(["-C"]):
            folder = self._files.place.resolve(step, folder)
        judge = self._judge_of(verb, options, operands)
        if verb == "diff":
            self._diffed = [word for word in operands if word != "HEAD"]
        if general.has(("--git-dir", "--work-tree")):
            return None
        if self._files.place.is_temporary(folder):
            return Loss()
        workspace = self._files.look() if judge else self._files.peek()
        if workspace is None or self._files.is_computed(folder):
            return None
        if not os.path.isdir(folder):  # The call itself makes it, or git fails.
            return Loss() if is_within(folder, self._files.place.project) else None
        repository = workspace.repository_of(real_path(folder))
        if repository is None:
            return None
        call = _GitCall(options, operands, real_path(folder), workspace, repository)
        loss = judge(call) if judge else None
        if verb != "diff" or writes_file:
            self._remember(verb, call)
        if verb == "reset" or (verb in ("restore", "rm") and options.has(_UNSTAGING)):
            self._added.clear()
        return loss

    def _judge_of(self, verb: str, options: Options, operands: list[str]) -> _Judge | None:
        """The method that judges a command, or None if the command is harmless in any repository."""
        is_forced = options.has(_FORCE)
        if options.has(("-n", "--dry-run", "-p", "--patch", "--cached", "--help")):
            return None
        discards_worktree = options.has(("-W", "--worktree")) or not options.has(("-S", "--staged"))
        reverts_diff = (
            options.has(("-R", "--reverse")) and self._diffed is not None and operands in ([], ["-"])
        )
        judges: dict[str, tuple[_Judge, object]] = {
            "checkout": (
                self._checkout,
                is_forced or options.has(["-B"]) or (operands and not options.has(["-b"])),
            ),
            "switch": (self._checkout, is_forced or options.has(("-C", "--force-create"))),
            "restore": (self._restore, discards_worktree),
            "checkout-index": (self._restore, is_forced and not options.has(["--prefix"])),
            "apply": (self._revert_diff, reverts_diff),
            "reset": (self._reset, options.has(["--hard"])),
            "clean": (self._clean, True),
            "rm": (self._remove, is_forced),
            "mv": (self._move, is_forced),
            "worktree": (self._remove_worktree, is_forced),
            "branch": (self._branch, is_forced or options.has(("-D", "-M"))),
            "stash": (self._drop_stash, operands[:1] in (["drop"], ["clear"])),
        }
        judge, applies = judges.get(verb, (None, False))
        return judge if applies else None

    def _checkout(self, call: _GitCall) -> Loss:
        options, operands = call.options, call.operands
        loss = Loss()
        for name in options.values(("-B", "-C", "--force-create")):
            loss += self._orphaned(call, [name], operands[:1] or ["HEAD"])
        names_commit = bool(operands) and options.separator != 1 and self._is_commit(call, operands[0])
        paths = [] if options.operands[0] == "switch" else operands[names_commit:]
        if paths:
            loss += self._changes(call, paths, since_commit=names_commit)
        elif options.has(_FORCE):
            loss += self._changes(call, [":/"], since_commit=True)
        return loss + Loss(rule="git-discard/path")

    def _is_commit(self, call: _GitCall, word: str) -> bool:
        """Whether the first operand of `checkout` is a revision. An unknown list counts as paths."""
        if call.options.separator == 2 or call.repository.commit(word):
            return True
        return "‹" not in word and not any(self._selected(call, [word], call.repository.index.paths))

    def _restore(self, call: _GitCall) -> Loss:
        since_commit = call.options.has(("-S", "--staged"))
        loss = self._changes(call, call.operands or [":/"], since_commit=since_commit)
        return loss + Loss(rule="git-discard/path")

    def _revert_diff(self, call: _GitCall) -> Loss:
        return self._restore(call._replace(operands=self._diffed or []))

    def _reset(self, call: _GitCall) -> Loss:
        loss = self._changes(call, [":/"], since_commit=True)
        if call.operands and call.operands[0] != "HEAD":
            loss += self._orphaned(call, [call.repository.branch], call.operands[:1])
            loss.is_known &= not self._has_switched
        return loss

    def _remove(self, call: _GitCall) -> Loss:
        return self._changes(call, call.operands, since_commit=True) + Loss(rule="delete/only-copy")

    def _move(self, call: _GitCall) -> Loss:
        targets = [self._files.place.resolve(word, call.folder) for word in call.operands[-1:]]
        return sum(map(self._files.replace, targets), Loss(rule="overwrite/only-copy"))

    def _remove_worktree(self, call: _GitCall) -> Loss | None:
        if call.operands[:1] != ["remove"] or not call.operands[1:]:
            return None
        return self._files.remove(self._files.place.resolve(call.operands[1], call.folder), recursive=True)

    def _drop_stash(self, call: _GitCall) -> Loss:
        return Loss(has_commits="refs/stash" in call.repository.refs or bool(self._saved))

    def _clean(self, call: _GitCall) -> Loss:
        options, repository = call.options, call.repository
        enters_folders = options.has(["-d"]) or bool(call.operands)
        excluded = [each.strip("/") for each in options.values(("-e", "--exclude"))]

        def is_removed(file: LostFile) -> bool:
            path = repository.relative(file.path)
            folder = path.rpartition("/")[0]
            if not (enters_folders or repository.index.under(folder)):
                return False
            if any(fnmatchcase(part, each) for each in excluded for part in (path, *path.split("/"))):
                return False
            return options.has(["-x"]) or repository.ignore_rules.ignores(
                path, is_folder=False
            ) == options.has(["-X"])

        is_selected = self._selector(call, call.operands or ["."])
        files = call.workspace.untracked(
            repository.root, repository, is_folder=True, enters_repositories=False
        )
        return self._files.unless_saved(file for file in files if is_selected(file.path) and is_removed(file))

    def _branch(self, call: _GitCall) -> Loss:
        options, operands = call.options, call.operands
        if options.has(("-D", "-d", "--delete")):
            return self._orphaned(call, operands, [])
        if options.has(("-M", "--move")):  # The last name is overwritten.
            names = [*options.values(["-m"]), *operands]
            return self._orphaned(call, names[-1:], names[:-1] or ["HEAD"])
        return self._orphaned(call, operands[:1], operands[1:] or ["HEAD"])

    def _orphaned(self, call: _GitCall, branches: list[str], kept: list[str]) -> Loss:
        """The loss from deleting or moving `branches`, where the revisions in `kept` stay reachable."""
        repository = call.repository
        if not branches or any(re.search(r"[$‹]", word) for word in (*branches, *kept)):
            return Loss(is_known=False)
        dropped = {name if name.startswith(("refs/", "HEAD")) else f"refs/heads/{name}" for name in branches}
        self._deleted |= dropped
        others = [name for name in repository.refs if name not in self._deleted and name != "refs/stash"]
        has_commits = repository.has_commits_only_in(dropped, [*others, *kept, *self._kept])
        return Loss(has_commits=has_commits, rule="git-discard/branch" if has_commits else "")

    def _changes(self, call: _GitCall, pathspecs: list[str], *, since_commit: bool) -> Loss:
        repository, index = call.repository, call.repository.index
        paths = self._selected(call, pathspecs, index.paths)
        if call.options.has(_RESOLVING):  # A file without a conflict is reverted all the same.
            paths = (path for path in paths if not index.has_conflict(path))
        files = repository.changed_files(paths, since_commit=since_commit)
        if not since_commit:
            files = (file for file in files if not self._is_added(file))
        elif self._added:  # An untracked file that the call has staged goes too.
            is_selected = self._selector(call, pathspecs)
            new = call.workspace.untracked(
                repository.root, repository, is_folder=True, enters_repositories=False
            )
            files = chain(files, (file for file in new if is_selected(file.path) and self._is_added(file)))
        loss = self._files.unless_saved(files)
        is_computed = any(map(self._files.is_computed, pathspecs))
        if is_computed and call.options.has(_RESOLVING):  # Such a list is one of the conflicts.
            return Loss()
        loss.is_certain = not is_computed
        return loss

    def _is_added(self, file: LostFile) -> bool:
        return any(is_added(file.path) for is_added in self._added)

    def _selected(self, call: _GitCall, pathspecs: list[str], paths: list[str]) -> Iterator[str]:
        if pathspecs == [":/"] or (pathspecs == ["."] and call.folder == call.repository.root):
            return iter(paths)
        is_selected, root = self._selector(call, pathspecs), call.repository.root
        return (path for path in paths if is_selected(f"{root}/{path}"))

    def _selector(self, call: _GitCall, pathspecs: list[str]) -> Callable[[str], bool]:
        """A test of whether the pathspecs select an absolute path. An unknown one selects everything."""
        wanted: list[str] = []
        unwanted: list[str] = []
        for pathspec in pathspecs:
            excluded = _EXCLUDED.fullmatch(pathspec)
            pathspec = excluded[1] if excluded else pathspec
            from_root = _FROM_ROOT.fullmatch(pathspec)
            if from_root:
                pathspec = f"{call.repository.root}/{from_root[1]}"
            elif "‹" in pathspec or self._files.is_computed(pathspec):
                pathspec = call.repository.root
            path = self._files.place.resolve(pathspec, call.folder)
            (unwanted if excluded else wanted).append(call.workspace.locate(path))
        include, exclude = _matcher(wanted or [call.folder]), _matcher(unwanted)
        return lambda path: include(path) and not exclude(path)

    def _remember(self, verb: str, call: _GitCall) -> None:
        """Note what a command saves, for the commands after it."""
        options, operands = call.options, call.operands
        saving = partial(self._saving, call)
        match verb, operands:
            case "stash" | "add", _ if options.has(_SAVING_LESS):
                pass
            case "stash", ["pop" | "apply", *_]:
                self._saved.clear()
            case "stash", [] | ["push" | "save", *_]:
                untracked = options.has(("-u", "--include-untracked", "-a", "--all"))
                pathspecs = operands[1:] if "push" in operands else []
                self._saved += [saving(pathspecs, untracked=untracked), *([] if pathspecs else self._added)]
                self._added.clear()
            case "diff", _ if options.flags.keys() <= {"--binary", "--no-color", "-p", "-u"}:
                self._saved.append(saving(self._diffed or [], untracked=False))
            case "add", _:
                self._added.append(saving(operands, untracked=not options.has(("-u", "--update"))))
            case "commit", _ if not options.has(("--dry-run", "-p", "--patch", "--interactive")):
                is_all = options.has(("-a", "--all"))
                self._saved += [*self._added, *([saving([], untracked=False)] if is_all else [])]
            case "merge", _ if not options.has(("--squash", "--abort")):
                self._kept += operands
            case "branch" | "tag", [_name, *start] if not options.has(("-d", "-D", "--delete", *_FORCE)):
                self._kept += start or ["HEAD"]
            case "checkout" | "switch", _:
                self._has_switched = True

    def _saving(self, call: _GitCall, pathspecs: list[str], *, untracked: bool) -> Callable[[str], bool]:
        """A test of whether a file is selected and tracked, or with `untracked` at least not ignored."""
        is_selected, repository = self._selector(call, pathspecs or [":/"]), call.repository

        def is_saved(path: str) -> bool:
            folder, _, name = path.rpartition("/")
            if name == ".git" or call.workspace.repository_of(folder) is not repository:
                return False
            inner = repository.relative(path)
            is_new = untracked and not repository.ignore_rules.ignores(inner, is_folder=False)
            return is_selected(path) and (inner in repository.index.entries or is_new)

        return is_saved


def _matcher(patterns: list[str]) -> Callable[[str], bool]:
    """A test of whether a path is, lies under or matches one of the patterns."""
    folders = tuple(f"{pattern}/" for pattern in patterns)
    globs = [pattern for pattern in patterns if has_magic(pattern)]
    if not globs:
        return lambda path: f"{path}/".startswith(folders)
    return lambda path: f"{path}/".startswith(folders) or any(fnmatchcase(path, each) for each in globs)
