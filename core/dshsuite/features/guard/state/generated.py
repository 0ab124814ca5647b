"""Tells generated output, which can be made again, from work."""

import os
import re
from functools import cache

from dshsuite.features.guard.programs import WordSet, YamlStruct, load_data
from dshsuite.features.guard.state.repository import Repository
from dshsuite.home.untrusted import read_start

_COMPILED_PROGRAM = (b"\x7fELF", b"\xcf\xfa\xed\xfe")


class GeneratedNames(YamlStruct, frozen=True):
    folders: WordSet
    """Always generated."""
    folder_patterns: str
    build_folders: WordSet
    """Generated if git ignores them or tracks nothing in them."""
    ignored_folders: WordSet
    """Generated if git ignores them."""
    markers: WordSet
    """Tools put one of these files into the folders that they generate."""
    files: str
    ignored_files: str


@cache
def _names() -> GeneratedNames:
    return load_data("generated.yaml", GeneratedNames)


def has_generated_name(folder: str) -> bool:
    """Whether the folder's name alone shows that it is generated."""
    name = folder.rpartition("/")[2]
    return name in _names().folders or bool(re.fullmatch(_names().folder_patterns, name, re.VERBOSE))


def has_marker(names_in_folder: list[str]) -> bool:
    return not _names().markers.isdisjoint(names_in_folder)


def is_generated_folder(folder: str, repository: Repository | None) -> bool:
    name = folder.rpartition("/")[2]
    if has_generated_name(name):
        return True
    is_build = name in _names().build_folders
    if repository is None or not (is_build or name in _names().ignored_folders):
        return is_build
    inner = repository.relative(folder)
    parent = inner.rpartition("/")[0]
    if parent and repository.ignore_rules.ignores(parent, is_folder=True):
        return False  # Such as `data/logs`: the rule was written for the data.
    return (is_build and not repository.index.under(inner)) or repository.ignore_rules.ignores(
        inner, is_folder=True
    )


def is_generated_file(path: str, status: os.stat_result, repository: Repository | None) -> bool:
    name = path.rpartition("/")[2]
    if re.fullmatch(_names().files, name, re.VERBOSE):
        return True
    if repository is None:
        return False
    is_product = re.fullmatch(_names().ignored_files, name, re.VERBOSE) or (
        status.st_mode & 0o100 and read_start(path, 4) in _COMPILED_PROGRAM
    )
    return bool(is_product) and repository.ignore_rules.ignores(repository.relative(path), is_folder=False)
