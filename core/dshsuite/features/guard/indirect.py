"""Extracts the commands that a wrapper such as `xargs` or `ssh` would run."""

import re
from collections.abc import Sequence
from itertools import dropwhile, takewhile
from typing import NamedTuple

from dshsuite.features.guard.options import Options, parse_options
from dshsuite.features.guard.programs import Language, Program, starts_with
from dshsuite.features.guard.syntax.shell import LISTING, markers_in

_ASSIGNMENT = re.compile(r"\w+=|-$")
_FIND_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
_FD_RUNS = ("-x", "-X", "--exec", "--exec-batch")


class Script(NamedTuple):
    source: str
    language: Language


InnerCommand = list[str] | Script


def commands_run_by(
    name: str, program: Program, arguments: Sequence[str], options: Options, stdin: str
) -> tuple[Options, list[InnerCommand]]:
    """The options that are the program's own, and what it would run."""
    if name in ("echo", "printf", "write-output"):
        return parse_options(arguments, (), operands=0), []
    if name in ("find", "fd", "fdfind"):
        return _split_find(name, program, arguments)
    if name == "cmd":
        words = dropwhile(lambda word: word.startswith("/"), arguments)
        return Options(), [Script(re.sub(r"(?<![&>])&(?!&)", ";", " ".join(words)), "powershell")]
    if name == "start-process":
        return options, [Script(" ".join(options.operands), "powershell")]
    if name.endswith("awk"):
        return options, [Script(code, "script") for code in options.operands[:1] if "system(" in code]
    if name == "trap":
        return options, [Script(action, "bash") for action in options.operands[:1]]
    if name in ("at", "batch"):
        return options, [Script(stdin, "bash")]
    expanded = _expand_git_alias(options) if name == "git" else None
    if expanded:
        return options, [expanded]
    return _unwrap(name, program, arguments, options, stdin)


def _unwrap(
    name: str, program: Program, arguments: Sequence[str], options: Options, stdin: str
) -> tuple[Options, list[InnerCommand]]:
    for wrapper in program.wraps:
        verbs = wrapper.verbs.split()
        if not starts_with(options.operands, verbs):
            continue
        valued, before = program.valued | wrapper.valued, len(verbs) + wrapper.skip
        own = parse_options(arguments, valued, long_only=program.long_only, operands=before)
        if own.has(wrapper.unless) or (wrapper.when and not own.has(wrapper.when)):
            break
        words = list(own.rest)
        while words and not wrapper.joins and _ASSIGNMENT.match(words[0]):
            del words[0]
        if name in ("xargs", "parallel"):
            words = _with_items(list(takewhile(lambda word: word != ":::", words)), own, stdin)
        inner: list[InnerCommand] = [Script(source, "bash") for source in own.values(program.code)]
        if wrapper.joins:
            return own, [*inner, Script(" ".join(words) or stdin, wrapper.joins)]
        return own, [*inner, words] if words else inner
    return options, [Script(source, "bash") for source in options.values(program.code)]


def _expand_git_alias(git: Options) -> Script | None:
    """What git runs for an alias that is defined in the same command."""
    for setting in git.values(["-c"]):
        key, _, meaning = setting.partition("=")
        if git.operands and key == f"alias.{git.operands[0]}":
            return Script(meaning[1:] if meaning.startswith("!") else f"git {meaning}", "bash")
    return None


def _with_items(words: list[str], own: Options, stdin: str) -> list[str]:
    """The command of `xargs`, with a marker where its input goes."""
    item, slot = markers_in(LISTING + stdin), next(iter(own.values(["-I"])), "{}")
    if any(slot in word for word in words):
        return [word.replace(slot, item) for word in words]
    return [*(words or ["echo"]), item]


def _split_find(name: str, program: Program, arguments: Sequence[str]) -> tuple[Options, list[InnerCommand]]:
    roots = list(takewhile(lambda word: word[:1] not in "-(!", arguments)) if name == "find" else []
    roots = roots or ["."]
    own: list[str] = []
    inner: list[InnerCommand] = []
    remaining = iter(arguments)
    for word in remaining:
        if word in (_FIND_RUNS if name == "find" else _FD_RUNS):
            words = list(takewhile(lambda each: each not in (";", "+"), remaining))
            inner += [_with_found(words, f"{root}/{LISTING}") for root in roots]
        else:
            own.append(word)
    options = parse_options(own, program.valued, long_only=program.long_only)
    options.operands = [f"{root}/{LISTING}" for root in roots]
    return options, inner


def _with_found(words: list[str], found: str) -> list[str]:
    if any("{}" in word for word in words):
        return [word.replace("{}", found) for word in words]
    return [*words, found]
