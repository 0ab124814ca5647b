"""Bring the Chinese catalog up to date with the source, and compile it: `python scripts/translate.py`.

A new message gets an empty `msgstr` in the .po file. Fill it in and run this again.
"""

import ast
import sys
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from string import Formatter

from babel.messages import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from dshsuite.config.fields import settings_of
from dshsuite.features.guard.rules import rulebook
from dshsuite.features.routing.modes import MODES
from dshsuite.features.routing.settings import TIERS
from dshsuite.i18n import CHINESE_CATALOG
from dshsuite.settings import Settings

ROOT = Path(__file__).resolve().parent.parent
SOURCES = (ROOT / "core" / "dshsuite", ROOT / "tui" / "dshsuite_tui")
PO_FILE = CHINESE_CATALOG.with_suffix(".po")

# Where each function takes its text. `command` declares a slash command, with a description and a hint.
MARKERS = {"_": slice(1), "phrase": slice(1), "ngettext": slice(2), "command": slice(1, 3)}

MessageId = str | tuple[str, ...]


class UndatedCatalog(Catalog):
    """Without dates and tool versions in its header, the same messages always give the same files."""

    @property  # type: ignore[misc]
    def mime_headers(self) -> list[tuple[str, str]]:
        wanted = ("Language", "Plural-Forms", "MIME-Version", "Content-Type", "Content-Transfer-Encoding")
        return [(name, value) for name, value in super().mime_headers if name in wanted]


def marked_in(source: Path) -> Iterator[MessageId]:
    calls = (node for node in ast.walk(ast.parse(source.read_bytes())) if isinstance(node, ast.Call))
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        if isinstance(call.func, ast.Name) and call.func.id in MARKERS:
            texts = call.args[MARKERS[call.func.id]]
            literals = tuple(str(text.value) for text in texts if isinstance(text, ast.Constant))
            yield from [literals] if call.func.id == "ngettext" else literals


def messages() -> Iterator[tuple[MessageId, str]]:
    """Every message and its place: the literals, then the data that reaches `_` in variables."""
    for package in SOURCES:
        for source in sorted(package.rglob("*.py"), key=Path.as_posix):
            for message in marked_in(source):
                yield message, source.relative_to(package.parent).as_posix()
    for word in (*TIERS, *MODES):
        yield word, "dshsuite/features/routing/modes.py"
    for setting in settings_of(Settings):
        yield setting.help, f"setting/{setting.key}"
    for rule in rulebook().values():
        yield rule.does, f"guard/{rule.id}"
        yield rule.instead, f"guard/{rule.id}"


def updated_catalog() -> Catalog:
    """The messages of today's source, with the translations that the .po file has for them."""
    with PO_FILE.open("rb") as file:
        saved = read_po(file, abort_invalid=True)
    catalog = UndatedCatalog(saved.locale, header_comment=saved.header_comment, fuzzy=False)
    for message_id, place in messages():
        if message_id:
            known = saved.get(message_id)
            message = catalog.add(message_id, known.string if known else None, [(place, 0)])
            message.flags.clear()  # Babel takes a percent sign for a format.
    return catalog


def faults(catalog: Catalog) -> Iterator[str]:
    for message in catalog:
        if not message.id:
            continue
        english, chinese = _last(message.id), _last(message.string or "")
        if not chinese:
            yield f"not translated: {english!r}"
        elif _fields(chinese) != _fields(english):
            yield f"other placeholders than in {english!r}: {chinese!r}"


def _last(forms: MessageId | list[str]) -> str:
    return forms if isinstance(forms, str) else forms[-1]


def _fields(template: str) -> set[tuple[str | None, ...]]:
    return {tuple(field) for _text, *field in Formatter().parse(template) if field[0] is not None}


def compiled(catalog: Catalog) -> bytes:
    write_mo(output := BytesIO(), catalog)
    return output.getvalue()


def main() -> int:
    catalog = updated_catalog()
    with PO_FILE.open("wb") as file:
        write_po(file, catalog, width=0, include_lineno=False)
    CHINESE_CATALOG.write_bytes(compiled(catalog))
    found = list(faults(catalog))
    for fault in found:
        print(fault, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
