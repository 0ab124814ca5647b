"""What a program would print, for those whose output can be known without running them."""

import re

from dshsuite.features.guard.options import Options
from dshsuite.features.guard.programs import Program
from dshsuite.features.guard.syntax.shell import DECODED, OUTPUT, markers_in

_COPIES = ("cat", "tee", "cp", "mv", "get-content", "out-file", "out-string")
_CONVERSION = re.compile(r"%[-\d.]*[sbqd]")


def printed_by(name: str, program: Program, options: Options, given: str, cwd: str, suite: str) -> str:
    """`given` is the program's input, with the content of the files that it reads."""
    operands = options.operands
    match name:
        case "echo" | "write-output":
            return " ".join(options.rest).replace("\\n", "\n") + "\n"
        case "printf" if options.rest:
            template, *values = options.rest
            filled = _CONVERSION.sub(lambda _found: values.pop(0) if values else "", template)
            return "\n".join([filled, *values]).replace("\\n", "\n")
        case "which" | "command" | "realpath" | "resolve-path" if operands:
            return operands[-1]
        case "join-path":
            return "/".join(operands)
        case "pwd":
            return cwd
        case "git" if operands == ["rev-parse"]:
            return "." if options.has(["--show-toplevel"]) else OUTPUT
        case "dshsuite" if operands[:2] == ["config", "path"]:
            return f"{suite}/config.yaml"
        case "base64" | "xxd" | "openssl" if options.has(("-d", "-D", "--decode", "-r")):
            return DECODED + markers_in(given)
    return given if name in _COPIES else markers_in(given + program.prints) or program.prints
