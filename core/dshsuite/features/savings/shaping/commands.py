"""What a shell command is for. A wrong guess changes how much is saved; nothing is ever run."""

import re

MAX_LINE_CHARS = 2_000

_HEREDOC = re.compile(r"(?<!<)<<-? *['\"]?([A-Za-z_]\w*)")
# The start of a command, but not one that a pipe feeds: `pytest | tail` is still a log.
_START = (
    r"(?:^|[;&(\n]|\|\||\b(?:do|then|else|xargs|sudo|time)\s)[ \t]*+"
    r"(?:\w+=\S*[ \t]+|timeout \S+ |(?:uv|poetry) run |bunx |npx |python[\d.]* -m ){0,8}"
    r"(?:[\w./~-]{0,80}/)?"
)
_LOG_SUFFIXES = "log|out|err|txt|jsonl"
_VIEWERS = (
    "cat|bat|nl|head|less|sed|awk|jq|yq|rg|[ef]?grep|ag|diff|ls|find|fd|tree|xxd|od|man|type",
    "(?:gh|curl)(?![^\\n]* -X ?(?:POST|PUT|PATCH|DELETE))",
    f"tail(?=[^\\n|;&]*\\.(?!{_LOG_SUFFIXES})\\w+[\"']?(?:\\s|$))",
    "git(?: -[Cc] \\S+| --no-pager)* (?:diff|show|log|blame|grep|status|branch|ls-files|ls-tree|cat-file)",
    "git stash show|Get-Content|Get-ChildItem|Select-String",
)
_RUNNERS = (
    "pytest|unittest|tox|nox|jest|vitest|mocha|playwright|rspec|phpunit|ctest|tsc|eslint|mypy|ruff|webpack",
    "make|cmake|ninja|gradlew?|mvn|bazel|cargo|dotnet|mise|just|pip3?|poetry|apt(?:-get)?|brew|npm|pnpm|yarn",
    "bun (?:test|install|run|add)|uv (?:sync|pip|add)|go (?:test|build|vet|mod|get)|docker (?:build|pull)",
)
_VIEWER = re.compile(rf"{_START}(?:{'|'.join(_VIEWERS)})(?=\s|$)(?! *(?:>|<<))| --help\b")
_RUNNER = re.compile(rf"{_START}(?:{'|'.join(_RUNNERS)})(?![\w.-])")


def shows_text(command: str) -> bool:
    """Whether any part of it prints text that was asked for, such as a file, a diff or a search."""
    return bool(_VIEWER.search(_without_heredocs(command)))


def runs_a_job(command: str) -> bool:
    """Whether any part of it tests, builds or installs."""
    return bool(_RUNNER.search(_without_heredocs(command)))


def _without_heredocs(command: str) -> str:
    kept, ending = [], None
    for line in command.split("\n"):
        if ending is None:
            kept.append(line[:MAX_LINE_CHARS])
            ending = opening[1] if (opening := _HEREDOC.search(line)) else None
        elif line.strip() == ending:
            ending = None
    return "\n".join(kept)
