"""Extracts the commands that a wrapper such as `xargs` or `ssh` would run."""

import re
from collections.abc import Callable, Sequence
from itertools import dropwhile, takewhile
from typing import NamedTuple

from dshsuite.features.guard.options import Options, parse_options
from dshsuite.features.guard.programs import Language, Program, starts_with
from dshsuite.features.guard.syntax.shell import LISTING, items_in

_ASSIGNMENT = re.compile(r"\w+=|-$")
_FIND_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
_FD_RUNS = ("-x", "-X", "--exec", "--exec-batch")


class Script(NamedTuple):
    source: str
    language: Language


InnerCommand = list[str] | Script
Listing = Callable[[str, Sequence[str]], str]
"""Takes a root and an expression of `find`, and returns a path that stands for what is found."""


class Unwrapped(NamedTuple):
    own: Options
    """The options that are the program's own."""
    inner: Sequence[InnerCommand] = ()
    is_elsewhere: bool = False


def commands_run_by(
    name: str, program: Program, arguments: Sequence[str], stdin: str, listing: Listing
) -> Unwrapped:
    if name in ("echo", "printf", "write-output"):
        return Unwrapped(parse_options(arguments, (), operands=0))
    if name in ("find", "fd", "fdfind"):
        return _split_find(name, program, arguments, listing)
    options = parse_options(arguments, program.valued, long_only=program.long_only)
    if name == "cmd":
        words = dropwhile(lambda word: word.startswith("/"), arguments)
        line = re.sub(r"(?<![&>])&(?!&)", ";", " ".join(words))
        line = re.sub(r"(?i)\bmove (?!/-y)", "move -force ", line)  # Unlike the cmdlet, it overwrites.
        return Unwrapped(Options(), [Script(line, "powershell")])
    if name == "start-process":
        return Unwrapped(options, [Script(" ".join(options.operands), "powershell")])
    if name.endswith("awk"):
        return Unwrapped(
            options, [Script(code, "script") for code in options.operands[:1] if "system(" in code]
        )
    if name == "concurrently":
        lines = (re.sub(r"^(npm|pnpm|yarn|bun):", r"\1 run ", line) for line in options.operands)
        return Unwrapped(options, [Script(line, "bash") for line in lines])
    if name in ("at", "batch"):
        return Unwrapped(options, [Script(stdin, "bash")], is_elsewhere=True)
    expanded = _expand_git_alias(options) if name == "git" else None
    if expanded:
        return Unwrapped(options, [expanded], is_elsewhere=True)
    return _unwrap(name, program, arguments, options, stdin)


def _unwrap(name: str, program: Program, arguments: Sequence[str], options: Options, stdin: str) -> Unwrapped:
    for wrapper in program.wraps:
        verbs = wrapper.verbs.split()
        if not starts_with(options.operands, verbs):
            continue
        valued, before = program.valued | wrapper.valued, len(verbs) + wrapper.skip
        own = parse_options(arguments, valued, long_only=program.long_only, operands=before)
        if own.has(wrapper.unless) or (wrapper.when and not own.has(wrapper.when)):
            continue
        words = list(own.rest)
        while words and not wrapper.joins and _ASSIGNMENT.match(words[0]):
            del words[0]
        inner: list[InnerCommand] = [
            Script(code, wrapper.joins or "bash") for code in own.values(program.code)
        ]
        commands = [words]
        if name in ("xargs", "parallel"):
            words = list(takewhile(lambda word: word != ":::", words)) or ["echo"]
            slot = next(iter(own.values(["-I"])), "{}")
            commands = [_with_item(words, item, slot) for item in items_in(stdin)]
        if wrapper.joins:
            inner += [Script(" ".join(each) or stdin, wrapper.joins) for each in commands]
        else:
            inner += filter(None, commands)
        return Unwrapped(own, inner, wrapper.elsewhere)
    scripts = [] if program.language else [Script(code, "bash") for code in options.values(program.code)]
    return Unwrapped(options, scripts, is_elsewhere=name != "script")


def _expand_git_alias(git: Options) -> Script | None:
    """What git runs for an alias that is defined in the same command."""
    for setting in git.values(["-c"]):
        key, _, meaning = setting.partition("=")
        if git.operands and key == f"alias.{git.operands[0]}":
            return Script(meaning[1:] if meaning.startswith("!") else f"git {meaning}", "bash")
    return None


def _split_find(name: str, program: Program, arguments: Sequence[str], listing: Listing) -> Unwrapped:
    """The operands become the listings of what is found."""
    words = iter(dropwhile(lambda word: word in ("-H", "-P"), arguments))
    own: list[str] = []
    commands = []
    for word in words:
        own.append(word)
        if word in (_FIND_RUNS if name == "find" else _FD_RUNS):
            commands.append(list(takewhile(lambda each: each not in (";", "+"), words)))
    roots = list(takewhile(lambda word: word[:1] not in "-(!", own))
    options = parse_options(own, program.valued, long_only=program.long_only)
    if "-L" in own:
        options.operands = [f"./{LISTING}"]
    elif name != "find":
        options.operands = [listing(root, _fd_expression(options)) for root in options.operands[1:] or ["."]]
    else:
        options.operands = [listing(root, own[len(roots) :]) for root in roots or ["."]]
    inner = [_with_item(command, found, "{}") for command in commands for found in options.operands]
    return Unwrapped(options, inner)


def _fd_expression(options: Options) -> list[str]:
    """The arguments of `find` that select at least what `fd` would."""
    pattern = "".join(options.operands[:1])
    words = ["-mindepth", "1", "-not-ignored"]  # A test that is not known makes the result inexact.
    if options.has(("-g", "--glob")) and "/" not in pattern and "{" not in pattern:
        words += ["-iname", pattern]
    elif re.fullmatch(r"\^?([\w-]|\\\.)+\$?", pattern) and not options.has(("-p", "--full-path")):
        words += ["-iname", f"*{pattern}*".replace("*^", "").replace("$*", "").replace("\\", "")]
    extensions = [
        word for each in options.values(("-e", "--extension")) for word in ("-o", "-iname", f"*{each}")
    ]
    return [*words, "(", *extensions[1:], ")"] if extensions else words


def _with_item(words: list[str], item: str, slot: str) -> list[str]:
    """The command with `item` in place of `slot`, or else at its end."""
    if any(slot in word for word in words):
        return [word.replace(slot, item) for word in words]
    return [*words, item]
