"""What is known about programs and tools: the shape of `data/programs.yaml`."""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, TypeVar

from msgspec import Struct

from dshsuite.datafiles import load_yaml
from dshsuite.features.guard.syntax.shell import OUTPUT

DataT = TypeVar("DataT")

Language = Literal["bash", "powershell", "python", "javascript", "script", "sql"]
OperandChoice = Literal["all", "first", "last", "after-first", "before-last", "none"]

_SUFFIX = re.compile(r"\.(exe|cmd|bat|com)$|(?<=\w)@[\w.^~-]+$")


class WordSet(frozenset[str]):
    """A set of words, written in YAML as one string with blanks between them."""


class YamlStruct(Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    pass


class Wrapper(YamlStruct, frozen=True):
    """How a program runs the command that follows its own arguments."""

    verbs: str = ""
    """A pattern for each subcommand that comes first, with blanks between."""
    skip: int = 0
    """Operands before the command, such as a host or a duration."""
    when: WordSet = WordSet()
    unless: WordSet = WordSet()
    valued: WordSet = WordSet()
    joins: Language | None = None
    """The words are joined and read as a script."""
    elsewhere: bool = False
    """The command runs on another machine or in another folder, so our files say nothing about it."""


class FileArguments(YamlStruct, frozen=True):
    """Which arguments of a program are the files of some act."""

    operands: OperandChoice = "none"
    flags: WordSet = WordSet()
    when: WordSet = WordSet()
    unless: WordSet = WordSet()


class Destruction(YamlStruct, frozen=True):
    """What a program does to the files that it writes or removes."""

    how: Literal["remove", "remove-tree", "replace", "copy", "move", "create", "archive", "decompress"]
    when: WordSet = WordSet()
    unless: WordSet = WordSet()
    """With one of these flags it keeps what is there."""


class Program(YamlStruct, frozen=True):
    names: str = ""
    """A pattern for the program's name."""
    valued: WordSet = WordSet()
    long_only: bool = False
    wraps: tuple[Wrapper, ...] = ()
    language: Language | None = None
    """It runs the code in one of `code`, else the file that is its first operand, else its input."""
    code: WordSet = WordSet()
    """Flags whose value is code: in `language`, in that of its wrapper, or else in bash."""
    script: WordSet = WordSet()
    """Flags whose value is a file of code in `language`."""
    prints: str = OUTPUT
    only_reads: bool = False
    pattern_flags: WordSet = WordSet()
    """With one of these, the first operand is a file like the others."""
    write: FileArguments | None = None
    read: FileArguments | None = None
    remove: FileArguments | None = None
    destroys: Destruction | None = None


class ToolArguments(YamlStruct, frozen=True):
    """What the arguments of a model tool are."""

    names: str
    arguments: WordSet
    kind: Language | Literal["write", "read", "name", "terminal", "action"]
    unless: dict[str, str] = {}


class ProgramCatalog(YamlStruct, frozen=True):
    tools: list[ToolArguments]
    aliases: dict[str, WordSet]
    calls: dict[str, str]
    programs: list[Program]


def load_data(name: str, kind: type[DataT]) -> DataT:
    """Decode a file of the guard's `data` folder."""
    return load_yaml(
        Path(__file__).with_name("data") / name, kind, lambda _kind, words: WordSet(words.split())
    )


@cache
def catalog() -> ProgramCatalog:
    return load_data("programs.yaml", ProgramCatalog)


@lru_cache(maxsize=512)
def program_named(word: str, *, powershell: bool) -> tuple[str, Program]:
    """The plain name of the program that a command's first word runs, and what is known about it."""
    name = _SUFFIX.sub("", re.split(r"[\\/]", word)[-1].lower())
    if powershell:
        name = next((cmdlet for cmdlet, aliases in catalog().aliases.items() if name in aliases), name)
    return name, next((each for each in catalog().programs if re.fullmatch(each.names, name)), Program())


@lru_cache(maxsize=512)
def tools_named(name: str) -> list[ToolArguments]:
    return [tool for tool in catalog().tools if re.fullmatch(tool.names, name, re.IGNORECASE)]


@cache
def call_pattern(name: str) -> re.Pattern[str]:
    return re.compile(catalog().calls[name], re.VERBOSE)


def starts_with(operands: list[str], verbs: list[str]) -> bool:
    """Whether the first operands match the patterns in `verbs`."""
    return len(operands) >= len(verbs) and all(
        re.fullmatch(verb, operand, re.IGNORECASE) for verb, operand in zip(verbs, operands, strict=False)
    )
