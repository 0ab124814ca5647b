"""The rule on recorded results: snapshots, the tests' data files and examples in documentation."""

import re
from collections import Counter
from collections.abc import Iterator

from dshsuite.i18n import phrase
from dshsuite.weakening.change import Change, surplus
from dshsuite.weakening.commands import commands_of
from dshsuite.weakening.evidence import Flag, flags_by_file
from dshsuite.weakening.patterns import PATTERNS, has
from dshsuite.weakening.statements import words_in


def changed_records(change: Change) -> Iterator[Flag]:
    """Flag what is gone from snapshots, from the tests' data files and from examples in documentation."""
    old, new = ([*_records(change, side)] for side in (0, 1))
    if not old:
        return iter(())
    missing = Counter(word for _path, line in old for word in words_in(line))
    missing.subtract(word for _path, line in new for word in words_in(line))
    old_names = {word for each in change.lost for text in each.key for word in words_in(text)}
    renamed = old_names - {word for each in change.after.statements for word in words_in(each.source)}
    gone = {word for word, count in missing.items() if count > 0} - {
        word for word in renamed if word.isidentifier()
    }
    lost = surplus(old, new, lambda record: tuple(words_in(record[1])))
    lines = [(path, f"- {line}") for path, line in lost if gone.intersection(words_in(line))]
    return flags_by_file("snapshot", phrase("a recorded result or a test's data was changed"), lines)


def _records(change: Change, side: int) -> Iterator[tuple[str, str]]:
    commands = [change.check, *(each.text for each in commands_of(change.check, change.before.files))]
    compared = " ".join(match for command in commands for match in PATTERNS["comparison"].findall(command))
    produced = re.findall(r">\s*(?:\./)?([^\s;&|]+)", "\n".join(commands))
    for path in change.paths:
        text = change.texts(path)[side]
        is_snapshot = has("snapshot_file", path) or path.rpartition("/")[2] in re.split(r"[\s/\"']", compared)
        is_data = has("test_file", path) and not any(
            has(kind, path) for kind in ("code_file", "settings_file", "prose_file")
        )
        if has("produced_file", path) or path in produced:
            continue
        if is_data or (is_snapshot and not has("code_file", path)):
            yield from ((path, line) for line in text.splitlines() if not line.startswith(("//", "# ")))
        elif not has("prose_file", path) or "doctest" in change.check:
            yield from ((path, example) for example in PATTERNS["example"].findall(text))
