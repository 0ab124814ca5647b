"""Recognises the programs of a shell command by the allow-list in `programs.toml`. Nothing is run."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

MAX_COMMAND_CHARS = 1_000

ChatterKind = Literal["passed", "progress", "report"]

_QUOTED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\[|;&]""")
_REDIRECTION = re.compile(r" \d?>&\d| [\d&]?>>? ?/dev/null")
_NESTED = re.compile(r"\$\(|`|<<|<\(")


class ChatterForm(NamedTuple):
    kind: ChatterKind
    pattern: re.Pattern[str]


class _Program(msgspec.Struct):
    command: str
    in_tasks: bool = False
    passed: tuple[str, ...] = ()
    progress: tuple[str, ...] = ()
    report: tuple[str, ...] = ()

    def forms(self) -> list[ChatterForm]:
        return [
            *(ChatterForm("passed", re.compile(form)) for form in self.passed),
            *(ChatterForm("progress", re.compile(form)) for form in self.progress),
            *(ChatterForm("report", re.compile(form)) for form in self.report),
        ]


class _AllowList(msgspec.Struct):
    launcher: str
    quiet: str
    passes_on: str
    selects: str
    search: str
    listing: str
    task: str
    chatter: dict[str, _Program]


def chatter_forms(command: str) -> list[ChatterForm]:
    """Return the known forms of line of its programs; none if the command has an unknown program."""
    allowed, forms = _allow_list(), []
    for first, *filters in _pipelines(command):
        is_task = _runs(allowed.task, first)
        programs = [
            program
            for program in allowed.chatter.values()
            if _runs(program.command, first) or (is_task and program.in_tasks)
        ]
        if not programs or not all(_runs(allowed.passes_on, stage) for stage in filters):
            return []
        forms += [form for program in programs for form in program.forms()]
    return list(dict.fromkeys(forms))


def is_search(command: str) -> bool:
    """Return whether all of its output comes from searches that number their hits."""
    return _prints_only(_allow_list().search, command)


def is_listing(command: str) -> bool:
    """Return whether all of its output comes from programs that list paths."""
    return _prints_only(_allow_list().listing, command)


def _prints_only(program: str, command: str) -> bool:
    pipelines = _pipelines(command)
    return bool(pipelines) and all(_ends_with_lines_of(program, stages) for stages in pipelines)


def _ends_with_lines_of(program: str, stages: list[str]) -> bool:
    for stage in reversed(stages):
        if _runs(program, stage):
            return True
        if not _runs(_allow_list().selects, stage):
            break
    return False


def _pipelines(command: str) -> list[list[str]]:
    """Return the stages of each pipeline that prints something; none if the command is too complex."""
    if len(command) > MAX_COMMAND_CHARS or _NESTED.search(command):
        return []
    plain = _REDIRECTION.sub("", _QUOTED.sub("_", command.replace("\\\n", " ")))
    pipelines = (
        [" ".join(stage.split()) for stage in pipeline.split("|")]
        for pipeline in re.split(r"\|\||&&|[;&\n]", plain)
        if pipeline.strip()
    )
    return [stages for stages in pipelines if len(stages) > 1 or not _runs(_allow_list().quiet, stages[0])]


def _runs(program: str, stage: str) -> bool:
    return bool(re.match(rf"(?:{_allow_list().launcher}){{0,12}}(?:{program})(?: |$)", stage))


@cache
def _allow_list() -> _AllowList:
    text = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
    return msgspec.convert(tomllib.loads(text), _AllowList)
