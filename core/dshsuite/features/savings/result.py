"""A tool result as DSH would send it, and what can be told about it."""

import re
from functools import cached_property
from typing import Any, NamedTuple

from msgspec import Struct

from dshsuite.text import one_line

SHELLS = frozenset({"bash", "pwsh", "job_output"})
LABEL_CHARS = 40
REMARKS_CHARS = 2_000

_ENVELOPE = re.compile(r"<path>(.*)</path>\n<type>file</type>\n<content>\n")
_CONTINUATION = re.compile(r"\(Showing lines (\d+-\d+ of \d+)\. Use offset=\d+ to continue\.\)")
_EDITED = re.compile(r"The file (.+) has been updated")
_EXIT_CODE = re.compile(r"\[(?:exit code:|Command finished with exit code) (-?\d+)\]\s*\Z")
_REMARKS = re.compile(
    r"(?:\n++(?:"
    r"\[(?:exit code|Command |timed out|killed by|stopped|sandbox|still running|status|shell "
    r"|output truncated|some output was dropped).*\]"
    r"|The command keeps running in the background\..*"
    r"|\(.* result stored at: .*\)"
    r"))*+\n*+\Z"
)
_COSMETIC_ARGUMENTS = frozenset({"description", "timeoutMs", "justification"})


def text_of_read(path: str, first: int, lines: list[str], total: int) -> str:
    """Return the text that DSH's `read` gives for these lines of a file."""
    last = first + len(lines) - 1
    numbered = "\n".join(f"{number}: {line}" for number, line in enumerate(lines, first))
    ending = (
        f"(Showing lines {first}-{last} of {total}. Use offset={last + 1} to continue.)"
        if last < total
        else f"(End of file - total {total} lines)"
    )
    return _enclosed(path, f"{numbered}\n\n{ending}")


def _enclosed(path: str, body: str) -> str:
    return f"<path>{path}</path>\n<type>file</type>\n<content>\n{body}\n</content>"


class CallLabel(NamedTuple):
    """How a pointer names a call: a key under `source` in the texts, and a file, command or tool."""

    kind: str
    name: str


class Window(Struct, frozen=True):
    """The lines of a file that a `read` shows."""

    first: int
    lines: list[str]
    """The lines with their numbers."""
    texts: list[str]
    """The lines without their numbers."""
    closing: str

    @property
    def reaches_end(self) -> bool:
        return "(End of file" in self.closing

    def enclose(self, path: str | None, lines: list[str], footer: str) -> str:
        """Return the text of a read. Without a path it has no envelope, so DSH's client shows it plainly."""
        remark = _CONTINUATION.sub(r"(Lines \1.)", self.closing.removesuffix("\n</content>"))
        body = "\n".join(lines) + remark + (footer and f"\n{footer}")
        return _enclosed(path, body) if path else body


class Result(Struct, frozen=True, dict=True):
    key: int
    """Identifies it among the agent's results. Call ids cannot, as some providers reuse them."""
    tool: str
    arguments: dict[str, Any]
    text: str
    is_error: bool = False
    cwd: str | None = None
    inline_chars: int | None = None
    """DSH keeps only the ends of a longer text, unless `read` returned it."""

    def is_spilled(self, text: str) -> bool:
        """Return whether DSH would cut the middle out of `text`, if that were this result."""
        if self.inline_chars is None or self.tool == "read" or 2 * len(text) <= self.inline_chars:
            return False
        return len(text.encode("utf-16-le", "replace")) // 2 > self.inline_chars

    @property
    def stock_text(self) -> str:
        """The approximate text that stock DSH would send."""
        if self.inline_chars is None or not self.is_spilled(self.text):
            return self.text
        half = min(self.inline_chars, len(self.text)) // 2
        return self.text[:half] + self.text[len(self.text) - half :]

    @cached_property
    def remarks(self) -> str:
        """DSH's own last lines, such as the exit status, with the line breaks before them."""
        found = _REMARKS.search(self.text[-REMARKS_CHARS:])
        return found[0] if found else ""

    @property
    def body(self) -> str:
        return self.text.removesuffix(self.remarks)

    @cached_property
    def call(self) -> int:
        """A hash that is equal for calls that ask for the same thing."""
        asked = sorted(self.arguments.keys() - _COSMETIC_ARGUMENTS)
        return hash((self.tool, *((name, repr(self.arguments[name])) for name in asked)))

    @cached_property
    def path(self) -> str | None:
        """The file that was read or written."""
        pattern = {"read": _ENVELOPE, "write": _ENVELOPE, "edit": _EDITED}.get(self.tool)
        named = pattern and pattern.match(self.text)
        return named[1] if named else None

    @cached_property
    def window(self) -> Window | None:
        envelope = _ENVELOPE.match(self.text) if self.tool == "read" else None
        end = self.text.rfind("\n\n(") if envelope else -1
        if not envelope or end < envelope.end():
            return None
        lines = self.text[envelope.end() : end].split("\n")
        first = lines[0].partition(": ")[0]
        if not first.isdecimal() or not lines[-1].startswith(f"{int(first) + len(lines) - 1}:"):
            return None
        texts = [line.partition(": ")[2] for line in lines]
        return Window(int(first), lines, texts, self.text[end:])

    @property
    def short_path(self) -> str:
        """The path as the call gave it, or only the file's name if the call gave the full path."""
        named = str(self.arguments.get("file_path", self.path))
        return re.sub(r".*(?=[/\\])", "…", named, count=1) if named == self.path else named

    @property
    def content(self) -> str:
        """The text, without the wrapping and line numbers of a `read`."""
        return "\n".join(self.window.texts) if self.window else self.text

    @property
    def is_ranged(self) -> bool:
        return self.tool == "read" and ("offset" in self.arguments or "limit" in self.arguments)

    @property
    def command(self) -> str:
        return str(self.arguments.get("command", "")) if self.tool in SHELLS else ""

    @property
    def exit_code(self) -> int | None:
        if self.tool not in SHELLS or self.is_error:
            return None
        status = _EXIT_CODE.search(self.text[-60:])
        if status:
            return int(status[1])
        return None if re.search(r"^\[(killed|timed out|still running)", self.text[-400:], re.M) else 0

    @property
    def subject(self) -> str:
        """What the ledger says the call was about."""
        about = (self.arguments.get(name) for name in ("file_path", "command", "pattern", "query"))
        return one_line(str(next(filter(None, about), "")), 120)

    @cached_property
    def label(self) -> CallLabel:
        """What a pointer to this result calls it."""
        if self.tool in ("read", "write", "edit"):
            named = str(self.arguments.get("file_path"))
            return CallLabel(self.tool, named.removeprefix(f"{self.cwd}/").removeprefix(f"{self.cwd}\\"))
        command = " ".join(re.sub(r"^cd \S+ *&&", "", self.command).split())
        if command:
            return CallLabel(
                "command", command if len(command) <= LABEL_CHARS else f"{command[:LABEL_CHARS]}…"
            )
        return CallLabel("other", self.tool)
