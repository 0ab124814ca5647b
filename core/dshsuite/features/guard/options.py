"""Splits a program's arguments into flags and operands, as the program would."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

_SWITCHED_OFF = ("false", "$false", "none")
_ATTACHED = re.compile(r"[=:]")


@dataclass(slots=True)
class Options:
    flags: dict[str, list[str]] = field(default_factory=dict)
    operands: list[str] = field(default_factory=list)
    rest: Sequence[str] = ()
    """What was left unread: the command of a wrapper, or the script of an interpreter."""
    long_only: bool = False
    separator: int | None = None
    """The number of operands before `--`, if that is given."""

    def has(self, names: Collection[str]) -> bool:
        return bool(names and self.flags) and any(
            self._is_spelling_of(flag, name) for flag in self.flags for name in names
        )

    def values(self, names: Iterable[str]) -> list[str]:
        return [
            value
            for name in names
            for flag, values in self.flags.items()
            if self._is_spelling_of(flag, name)
            for value in values
        ]

    def _is_spelling_of(self, flag: str, name: str) -> bool:
        """Long options may be cut short, though `--force` is not short for `--force-with-lease`."""
        if flag == name:
            return True
        is_long = len(flag) > 3 if flag.startswith("--") else self.long_only
        return is_long and name.startswith(flag) and name[len(flag)] != "-"


def parse_options(
    arguments: Sequence[str], valued: Collection[str], *, long_only: bool = False, operands: int | None = None
) -> Options:
    """Read `arguments`.

    Args:
        arguments: Without the program's name.
        valued: The flags that take a value.
        long_only: `-abc` is one flag in any letter case, as with `find` and cmdlets, instead of three.
        operands: Stop at the operand after this many.
    """
    options, position = Options(long_only=long_only), 0
    while position < len(arguments):
        word = arguments[position]
        position += 1
        flags_ended = options.separator is not None
        if word == "--" and not flags_ended:
            options.separator = len(options.operands)
        elif flags_ended or len(word) < 2 or word[0] != "-":
            if len(options.operands) == operands:
                options.rest = arguments[position - 1 :]
                break
            options.operands.append(word)
        else:
            read = _read_long_flag if long_only or word[1] == "-" else _read_short_flags
            awaiting_value = read(word, valued, options)
            if awaiting_value:
                options.flags[awaiting_value] += arguments[position : position + 1]
                position += 1
    return options


def _read_long_flag(word: str, valued: Collection[str], options: Options) -> str | None:
    """Returns the flag if the next argument is its value."""
    name, *attached = _ATTACHED.split(word, maxsplit=1)
    name = name.lower()
    if attached and attached[0].lower() in _SWITCHED_OFF:
        return None
    options.flags.setdefault(name, []).extend(attached)
    return name if name in valued and not attached else None


def _read_short_flags(word: str, valued: Collection[str], options: Options) -> str | None:
    for end, letter in enumerate(word[1:], 2):
        values = options.flags.setdefault(name := f"-{letter}", [])
        if name in valued:
            if end == len(word):
                return name
            values.append(word[end:])
            break
    return None
