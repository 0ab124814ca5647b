"""A folder whose files may be copied, and the paths within it."""

from pathlib import Path

from msgspec import Struct

from dshsuite.errors import Refusal
from dshsuite.home import Home
from dshsuite.home.paths import typed_path
from dshsuite.i18n import phrase
from dshsuite.trees.names import is_unseen
from dshsuite.trees.versions import is_within


class WorkspaceFolder(Struct, frozen=True):
    root: str
    """Absolute, with links followed."""
    excluded: tuple[str, ...] = ()
    """DSH's home, if it lies within. It holds keys, and the store itself."""

    @classmethod
    def at(cls, folder: str | Path | None, home: Home) -> "WorkspaceFolder":
        """Raises `Refusal` for a folder whose files must not be copied."""
        if folder is None:
            raise Refusal(phrase("The session has no folder."))
        root, dsh_home = typed_path(folder), typed_path(home.root)
        if root in (dsh_home, dsh_home / "suite", root.parent) or typed_path("~").is_relative_to(root):
            raise Refusal(
                phrase("{folder} is or holds a home folder. Start DSH in a project's folder.", folder=root)
            )
        excluded = (dsh_home.relative_to(root).as_posix(),) if dsh_home.is_relative_to(root) else ()
        return cls(str(root), excluded)

    def relative(self, path: Path) -> str | None:
        """Return the path within the workspace; None if it lies outside, or is never looked at."""
        if self.root == str(path) or not path.is_relative_to(self.root):
            return None
        inner = path.relative_to(self.root).as_posix()
        return None if is_unseen(inner) or any(is_within(inner, each) for each in self.excluded) else inner
