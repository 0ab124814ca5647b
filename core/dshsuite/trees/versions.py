"""What a path held at one moment, and how it changed. Paths are relative, with forward slashes."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from dshsuite.i18n import Phrase, phrase

MEBIBYTE = 1 << 20
MAX_FILE_BYTES = 16 * MEBIBYTE
MAX_IGNORED_BYTES = MEBIBYTE

EntryKind = Literal["file", "link", "folder", "special"]
WhyUnsaved = Literal["large", "ignored", "unreadable", "special", "full", "moved"]

WHY_UNSAVED: dict[WhyUnsaved, Phrase] = {
    "large": phrase("larger than {size} MiB", size=MAX_FILE_BYTES // MEBIBYTE),
    "ignored": phrase("ignored, and a folder or larger than {size} MiB", size=MAX_IGNORED_BYTES // MEBIBYTE),
    "unreadable": phrase("it could not be read"),
    "special": phrase("not an ordinary file"),
    "full": phrase("past the size limit of checkpoints"),
    "moved": phrase("moved here from something that was not saved"),
}


class Version(Struct, frozen=True, array_like=True, gc=False):
    """A file, a link or a folder. Where there is nothing, None stands in its place."""

    kind: EntryKind
    mode: int = 0
    size: int = 0
    digest: bytes = b""
    """The key of a saved file's content, or of a link's target."""
    unsaved: WhyUnsaved | None = None
    identity: int = 0
    """For what is not saved: a number that survives a rename, and changes with the content."""


class PathEdit(Struct, frozen=True, gc=False):
    path: str
    before: Version | None
    after: Version | None


def is_folder(version: Version | None) -> bool:
    return version is not None and version.kind == "folder"


def is_walked(version: Version | None) -> bool:
    """Whether it is a folder whose entries are saved."""
    return is_folder(version) and why_unsaved(version) is None


def why_unsaved(version: Version | None) -> WhyUnsaved | None:
    return version.unsaved if version else None


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def split(path: str) -> tuple[str, str]:
    """Return the folder, which is empty at the top, and the name."""
    folder, _slash, name = path.rpartition("/")
    return folder, name


def ancestors(path: str) -> Iterator[str]:
    """Yield the folders that lead to a path, outermost first."""
    return (path[:place] for place, character in enumerate(path) if character == "/")


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")
