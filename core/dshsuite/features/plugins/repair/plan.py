"""What is wrong, and the changes that would mend it. Making a plan writes nothing."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from dshsuite.features.plugins.review import diff
from dshsuite.home.patch import read_as_dsh
from dshsuite.i18n import _


@dataclass(frozen=True)
class FileFault:
    check: Literal["patch", "duplicate", "link", "profile", "rival"]
    level: Literal["warning", "error"]
    path: Path
    text: str
    advice: str | None = None
    """What the user has to do, or None if the plan mends it."""


@dataclass
class RepairPlan:
    faults: list[FileFault] = field(default_factory=list)
    texts: dict[Path, str] = field(default_factory=dict)
    links: dict[Path, Path | None] = field(default_factory=dict)
    """Each link's new target, or None if it is to be removed."""
    originals: dict[Path, str] = field(default_factory=dict)

    def read(self, path: Path) -> str:
        """Return a file's text, with the planned changes."""
        if path not in self.originals:
            self.originals[path] = read_as_dsh(path)
        return self.texts.get(path, self.originals[path])

    def report(self, fault: FileFault) -> None:
        """Add a fault, once: the home's patch file is examined again with each profile."""
        if fault not in self.faults:
            self.faults.append(fault)

    def show(self) -> str:
        """Return the planned changes as a diff, which is empty if there are none."""
        diffs = (
            diff(str(path), self.originals[path], text) or _("-byte order mark of {path}", path=path)
            for path, text in self.texts.items()
        )
        links = (
            _("+link {path} → {target}", path=link, target=target) if target else _("-link {path}", path=link)
            for link, target in self.links.items()
        )
        return "\n".join([*diffs, *links])
