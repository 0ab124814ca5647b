"""Builds the diff that a user reads before approving code. Code that cannot be shown is refused."""

import difflib
import json
import re

from dshsuite.errors import Refusal
from dshsuite.features.plugins.messages import StagedTool
from dshsuite.features.plugins.package import Files
from dshsuite.i18n import _
from dshsuite.text import one_line, printable

MAX_CHARACTERS = 200_000
_LINE_END = re.compile(r"\r\n|[\n\r\u2028\u2029]")
"""Every line ending that JavaScript knows, so that no code can hide at the end of a comment."""


def diff(name: str, before: str, after: str) -> str:
    lines = difflib.unified_diff(_lines(before), _lines(after), name, name, lineterm="")
    return printable("\n".join(lines))


def show_files(files: Files, accepted: Files) -> str:
    """Return a diff against the code that the user last accepted."""
    changed = [name for name in sorted({*files, *accepted}) if files.get(name) != accepted.get(name)]
    _require_readable(sum(len(files.get(name, b"")) for name in changed))
    parts = []
    for name in changed:
        try:
            after = files.get(name, b"").decode()
        except UnicodeDecodeError:
            raise Refusal(_("{path} is not text, so the user cannot review it.", path=name)) from None
        before = accepted.get(name, b"").decode(errors="replace")
        parts.append(diff(one_line(name), before, after) or f"+++ {one_line(name)}")
    return "\n".join(parts) or _("The code is the same as before.")


def show_tool(tool: StagedTool) -> str:
    _require_readable(len(tool.source) + len(tool.description) + len(json.dumps(tool.parameters)))
    schema = {"description": tool.description, "parameters": tool.parameters}
    schema_text = json.dumps(schema, indent=2, ensure_ascii=False)
    return f"{diff(f'{tool.name}.js', '', tool.source)}\n{diff(f'{tool.name}.json', '', schema_text)}"


def _lines(text: str) -> list[str]:
    return _LINE_END.split(text.removesuffix("\n")) if text else []


def _require_readable(size: int) -> None:
    if size > MAX_CHARACTERS:
        raise Refusal(_("That is more than {limit} kB of code to review.", limit=MAX_CHARACTERS // 1000))
