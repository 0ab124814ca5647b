"""A workspace with checkpoints, and no DSH."""

import os
import stat
from contextlib import contextmanager
from itertools import count

from dshsuite.features.checkpoints.history import file_changes, recorded_edits, without_implied_folders
from dshsuite.features.checkpoints.plans import plan_restore, plan_undo
from dshsuite.features.checkpoints.recorder import Recorder
from dshsuite.features.checkpoints.restoring import carry_out
from dshsuite.features.checkpoints.settings import CheckpointLimits
from dshsuite.features.checkpoints.store import CheckpointStore, store_file
from dshsuite.features.checkpoints.writers import WritingCall
from dshsuite.home import Home
from dshsuite.trees.workspace import WorkspaceFolder


def contents(folder):
    """Everything in a folder, as it is on disk."""
    found = {}
    for parent, folders, files in os.walk(folder):
        for path in (os.path.join(parent, name) for name in (*folders, *files)):  # noqa: PTH118
            mode = os.lstat(path).st_mode
            name = os.path.relpath(path, folder).replace(os.sep, "/")
            if stat.S_ISLNK(mode):
                found[name] = os.readlink(path)  # noqa: PTH115
            else:
                found[name] = (mode, (folder / name).read_bytes() if stat.S_ISREG(mode) else None)
    return found


class Project:
    def __init__(self, folder, name="work", **limits):
        self.home = Home(folder / "dsh")
        self.home.prepare()
        self.root = folder / name
        self.root.mkdir(exist_ok=True)
        self.folder = WorkspaceFolder.at(self.root, self.home)
        self.store = CheckpointStore(store_file(self.home, self.folder.root))
        self.recorder = Recorder(self.store, self.folder, CheckpointLimits(**limits))
        self._calls = count()

    def write(self, files):
        for path, content in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, path):
        return (self.root / path).read_text()

    @contextmanager
    def call(self, turn=1, session="s", **details):
        """What happens within is done by a command of the session; with `path`, by a file tool."""
        writer = WritingCall(session, str(next(self._calls)), session, turn, **details)
        self.recorder.begin(writer)
        yield
        self.recorder.end(lambda each: (each.agent, each.call) == (session, writer.call))

    def changes(self, turn=None, session="s"):
        return file_changes(recorded_edits(self.store, session), turn)

    def listed(self, turn=None, session="s"):
        return {change.path: change.kind for change in without_implied_folders(self.changes(turn, session))}

    def plan(self, *paths, turn=None, session="s"):
        return plan_restore(self.store, self.folder.root, session, self.changes(turn, session), paths)

    def restore(self, *paths, **choice):
        return self.carry_out(self.plan(*paths, **choice))

    def undo(self):
        return self.carry_out(plan_undo(self.store, self.folder.root, "s"))

    def carry_out(self, plan):
        return carry_out(self.store, self.folder.root, plan)
