"""What a program would print, for those whose output can be known without running them."""

import posixpath
import re
from contextlib import suppress
from glob import has_magic

from dshsuite.features.guard.loss.commands import find_expression
from dshsuite.features.guard.loss.files import FileLosses
from dshsuite.features.guard.options import Options
from dshsuite.features.guard.programs import Program
from dshsuite.features.guard.syntax.shell import DECODED, LISTED, OUTPUT, PROCESSES, is_literal, markers_in

_COPIES = ("cat", "tee", "cp", "mv", "get-content", "out-file", "out-string")
_FILTERS = ("grep", "egrep", "head", "tail", "sort", "uniq", "where-object", "select-object", "sort-object")
_CONVERSION = re.compile(r"%[-\d.]*[sbqd]")
_SUBSTITUTION = re.compile(r"s([/|#,:@])((?:\\.|(?!\1).)*+)\1((?:\\.|(?!\1).)*+)\1(g?)")
_PARTICULAR = re.compile(r"/|\w\.\w|\d\d")
"""A pattern with a path, a file's name or a port picks out one process."""
_LETTERS = {"[:upper:]": "A-Z", "[:lower:]": "a-z"}


def printed_by(name: str, program: Program, options: Options, given: str, cwd: str, suite: str) -> str:
    """`given` is the program's input, with the content of the files that it reads."""
    path = _path_printed_by(name, options, cwd, suite)
    if path is not None:
        return path
    match name:
        case "echo" | "write-output":
            return " ".join(options.rest).replace("\\n", "\n") + "\n"
        case "printf" if options.rest:
            template, *values = options.rest
            filled = _CONVERSION.sub(lambda _found: values.pop(0) if values else "", template)
            return "\n".join([filled, *values]).replace("\\n", "\n")
        case "sed" | "tr" | "cut" if given and is_literal(given) and len(given) < 1_000:
            return _filtered(name, options, given) or OUTPUT
        case "pgrep" | "pidof" | "ps" | "get-process" if _selects_by_name(name, options):
            return PROCESSES
        case "lsof" if options.has(("-c", "-u")) and not options.has(["-a"]):
            return PROCESSES
        case "base64" | "xxd" | "openssl" if options.has(("-d", "-D", "--decode", "-r")):
            return DECODED + markers_in(given)
    return given if name in _COPIES else markers_in(given + program.prints) or program.prints


def listed_by(name: str, options: Options, given: str, losses: FileLosses, cwd: str) -> str:
    """The lines that stand for the files which a program lists or passes on. Empty for other programs."""
    roots = options.operands or ["."]
    if name in _FILTERS and LISTED.search(given) and not options.has(("-o", "--only-matching")):
        losses.narrow(given)
        return given
    if (name == "find" and not options.has(("-printf", "-ls"))) or name in ("fd", "fdfind"):
        listings = options.operands
    elif name == "get-childitem":
        listings = [_children(root, options, losses, cwd) for root in roots]
    elif name == "ls" and all(has_magic(posixpath.basename(root)) for root in roots):
        one_level = Options()
        listings = [_children(root, one_level, losses, cwd) for root in roots]
    else:
        return ""
    return "".join(f"{listing}\n" for listing in listings)


def _children(root: str, options: Options, losses: FileLosses, cwd: str) -> str:
    folder, name = posixpath.split(root.replace("\\", "/"))
    if has_magic(name):
        return losses.listing(folder or ".", [*find_expression(options), "-iname", name], cwd)
    return losses.listing(root, find_expression(options), cwd)


def _path_printed_by(name: str, options: Options, cwd: str, suite: str) -> str | None:
    """The output of a program that prints a path. None for any other."""
    path, second, *_ = [*options.operands, "", ""]
    match name:
        case "which" | "command" | "realpath" | "readlink" | "resolve-path" | "get-item" | "new-item" if path:
            return options.operands[-1]
        case "join-path":
            return "/".join(options.operands)
        case "pwd" | "get-location":
            return cwd
        case "git" if options.operands == ["rev-parse"]:
            return "." if options.has(["--show-toplevel"]) else OUTPUT
        case "dshsuite" if (path, second) == ("config", "path"):
            return f"{suite}/config.yaml"
        case "basename":
            return posixpath.basename(path.rstrip("/")).removesuffix(second)
        case "dirname" if is_literal(path):
            return posixpath.dirname(path.rstrip("/")) or "."
        case "mktemp" | "new-temporaryfile":
            usual = "/tmp" if not path or options.has(("-t", "--tmpdir")) else ""
            return posixpath.join(next(iter(options.values(("-p", "--tmpdir"))), usual), path or "tmp.XXXXXX")
    return {"cd": "", ".gettemppath": "/tmp/"}.get(name)


def _selects_by_name(name: str, options: Options) -> bool:
    if options.has(("-p", "-P", "-F", "--pid", "--ppid", "--parent", "--pidfile", "-id")):
        return False
    return not (
        name == "pgrep" and options.has(("-f", "--full")) and _PARTICULAR.search(" ".join(options.operands))
    )


def _filtered(name: str, options: Options, text: str) -> str | None:
    """What the simple uses of `sed`, `tr` and `cut` make of a file's name. None for any other use."""
    text, operands = text.rstrip("\n"), options.operands
    if name == "cut":
        delimiter, field = "".join(options.values(["-d"])), "".join(options.values(["-f"]))
        number, dash, _ = field.partition("-")
        if not (delimiter and number.isdigit()):
            return None
        return delimiter.join(text.split(delimiter)[int(number) - 1 : None if dash else int(number)])
    if name == "tr":
        old, new, *_ = [_letters_of(word) for word in (*operands, "", "")]
        return text.translate({ord(each): new[at : at + 1] or new[-1:] for at, each in enumerate(old)})
    scripts = options.values(["-e"]) or operands
    found = _SUBSTITUTION.fullmatch(scripts[0]) if len(scripts) == 1 else None
    return _substituted(found, text, is_extended=options.has(("-E", "-r"))) if found else None


def _letters_of(word: str) -> str:
    """The characters that an argument of `tr` stands for."""

    def between(ends: re.Match[str]) -> str:
        return "".join(map(chr, range(ord(ends[1]), ord(ends[2]) + 1)))

    return re.sub(r"([ -~])-([ -~])", between, _LETTERS.get(word, word))


def _substituted(command: re.Match[str], text: str, *, is_extended: bool) -> str | None:
    import regex  # Slow to import. Unlike `re`, it has a time limit.

    _delimiter, pattern, replacement, is_global = command.groups()
    if not is_extended:  # In a basic expression these are special only after a backslash.
        pattern = re.sub(r"(\\?)([(){}+?|])", lambda sign: sign[2] if sign[1] else f"\\{sign[2]}", pattern)
    with suppress(regex.error, TimeoutError, IndexError):
        return regex.sub(
            pattern, replacement.replace("&", r"\g<0>"), text, 0 if is_global else 1, timeout=0.01
        )
    return None
