"""Reads the files of labelled commands."""

import re
from pathlib import Path
from typing import NamedTuple

from dshsuite.features.guard.paths import Place

PLACE = Place("/home/me/app", "/home/me/app", "/home/me", "/home/me/.dsh")


class Case(NamedTuple):
    tool: str
    expected: str
    command: str


def cases(name="cases.txt"):
    heading = None
    for line in Path(__file__).with_name(name).read_text("utf-8").splitlines():
        if found := re.fullmatch(r"\[(bash|pwsh) ([\w-]+)\]", line):
            heading = found.groups()
        elif heading and line:
            yield Case(*heading, line.replace("⏎", "\n"))
