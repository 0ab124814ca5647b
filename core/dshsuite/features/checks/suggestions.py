"""The check that a project's history or files suggest. It is only ever offered: the user sets it."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from dshsuite.logs.events import MALFORMED, parse_event
from dshsuite.logs.follow import Log
from dshsuite.logs.frames import read_lines
from dshsuite.logs.passages import passages_of

RECENT_LOGS = 5
READ_BYTES = 200_000
PYTHON = "python" if os.name == "nt" else "python3"

_WHOLE_SUITE = re.compile(
    r"((uv|poetry|pdm|hatch) run |bundle exec |npx |\.?venv/bin/)?"
    r"((python3? -m )?(pytest|unittest( discover)?)|tox|nox|rspec|jest|vitest run|node --test"
    r"|(npm|pnpm|yarn|bun)( run)? test|(make|just) (test|check)|go test \./\.\.\."
    r"|(cargo|dotnet|mvn|mix|deno|swift|\./gradlew) test)"
    r"( (-q|--quiet|--workspace|--all|tests?/?))*"
)
"""A run of all tests and nothing else, as a model wrote it and the user may accept it unread."""
_TRIMMING = re.compile(r"( 2>&1)?( \| (tail|head)\b[^|;&]*)?$")
_LOCK_FILES = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun run", "bun.lockb": "bun run"}
_BY_FILE = {
    "Cargo.toml": "cargo test",
    "go.mod": "go test ./...",
    "gradlew": "./gradlew test",
    "pom.xml": "mvn -q test",
    "mix.exs": "mix test",
    "deno.json": "deno test",
    "Package.swift": "swift test",
    ".rspec": "bundle exec rspec",
    "*.sln": "dotnet test",
    "test.sh": "bash test.sh",
}


def suggest(folder: Path, logs: Iterable[Log]) -> str | None:
    """Return the test command that the folder's latest sessions ran most, or else what its files call for."""
    own = (log for log in logs if log.summary.header.cwd == str(folder))
    recent = sorted(own, key=lambda log: log.summary.updated_at)[-RECENT_LOGS:]
    used = Counter(filter(None, (suite_command(command) for log in recent for command in _commands_in(log))))
    return used.most_common(1)[0][0] if used else next(commands_for(folder), None)


def suite_command(command: str) -> str | None:
    """Return the command without a pipe that would hide its status, if it runs a whole test suite."""
    plain = _TRIMMING.sub("", command.strip())
    return plain if _WHOLE_SUITE.fullmatch(plain) else None


def commands_for(folder: Path) -> Iterator[str]:
    """Yield what the folder's files suggest. A project's own entry point comes before its language's."""
    for name, runner in (("Makefile", "make"), ("justfile", "just")):
        text = _text_of(folder / name)
        yield from (
            f"{runner} {goal}" for goal in ("test", "check") if re.search(rf"(?m)^{goal} *:(?!=)", text)
        )
    if re.search(r'"test"\s*:\s*"(?!echo )', _text_of(folder / "package.json")):
        manager = next((name for lock, name in _LOCK_FILES.items() if (folder / lock).exists()), "npm")
        yield f"{manager} test"
    yield from (command for pattern, command in _BY_FILE.items() if any(folder.glob(pattern)))
    yield from _python_commands(folder)


def _python_commands(folder: Path) -> Iterator[str]:
    tests = [*folder.glob("test_*.py"), *folder.glob("tests/test_*.py"), *folder.glob("tests/*/test_*.py")]
    names = ("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", "requirements.txt")
    has_pytest = any("pytest" in _text_of(folder / name) for name in names)
    if not (tests or has_pytest):
        return
    pythons = {"uv.lock": "uv run python", "poetry.lock": "poetry run python"}
    pythons |= {path: path for path in (".venv/bin/python", ".venv/Scripts/python.exe")}
    python = next((command for path, command in pythons.items() if (folder / path).exists()), PYTHON)
    if has_pytest or "unittest" not in _text_of(tests[0]):
        yield f"{python} -m pytest -q"
    else:
        yield f"{python} -m unittest" + ("" if tests[0].parent == folder else " discover tests")


def _commands_in(log: Log) -> Iterator[str]:
    with suppress(OSError, *MALFORMED), Path(log.path).open("rb") as file:
        for lines in read_lines(file, 0, log.offset, compressed=log.name.endswith(".zstd")):
            calls = (parse_event(line) for line in lines if b'"tool/call"' in line[:32])
            for passage in (passage for event in calls for passage in passages_of(event)):
                command = str(passage.arguments.get("command", ""))
                yield command.removeprefix(f"cd {log.summary.header.cwd} && ")


def _text_of(path: Path) -> str:
    with suppress(OSError):
        if path.is_file():
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                return file.read(READ_BYTES)
    return ""
