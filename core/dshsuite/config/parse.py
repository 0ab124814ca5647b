"""Turn the text of a settings file into validated layers, or say exactly what is wrong with it."""

import difflib
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from dshsuite.config.section import Section, SectionT, overlay, shared_sections
from dshsuite.config.size import exceeded_limit
from dshsuite.errors import Refusal, UsageError
from dshsuite.home import yamltext
from dshsuite.home.paths import typed_path
from dshsuite.i18n import _

VERSION = 1


class InvalidSettings(Refusal):
    def __init__(self, path: Path, line: int, key: str, reason: str) -> None:
        place = f"{path}:{line}: {key}" if key else f"{path}:{line}"
        super().__init__(_("{place}: {reason}", place=place, reason=reason))
        self.key, self.reason = key, reason


@dataclass(frozen=True)
class Layers(Generic[SectionT]):
    """The settings in one file: its top level, and those of each project."""

    own: SectionT
    projects: dict[Path, SectionT] = field(default_factory=dict)


def parse(model: type[SectionT], path: Path, text: str, *, of_session: bool = False) -> Layers[SectionT]:
    document = load_mapping(path, text)

    def invalid(keys: Sequence[str | int], reason: str) -> InvalidSettings:
        return InvalidSettings(path, _line_of(document, keys), ".".join(map(str, keys)), reason)

    def validate(data: Any, *prefix: str) -> SectionT:
        try:
            layer = model.model_validate(data or {})
        except ValidationError as error:
            first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
            unknown = first["type"] == "extra_forbidden"
            reason = unknown_key(model, first["loc"]) if unknown else _reason(first)
            raise invalid([*prefix, *first["loc"]], reason.removeprefix("Value error, ")) from None
        for keys in shared_sections(layer) if prefix or of_session else ():
            raise invalid([*prefix, *keys], _("holds for all sessions; set it at the top of config.yaml"))
        return layer

    own = dict(document)
    if own.pop(key_as_written(own, "version"), VERSION) not in (VERSION, str(VERSION), None):
        raise invalid(["version"], _("this dshsuite reads version {version}", version=VERSION))
    projects = {} if of_session else own.pop(key_as_written(own, "projects"), None) or {}
    if not isinstance(projects, dict):
        raise invalid(["projects"], _("should map folders to their settings"))
    layers = Layers(validate(own))
    for name, data in projects.items():
        if not _is_absolute(str(name)):
            raise invalid(["projects", str(name)], _("should be an absolute folder, or start with ~"))
        folder, layer = typed_path(name), validate(data, "projects", name)
        layers.projects[folder] = overlay(layers.projects.get(folder, layer), layer)  # It may have two names.
    return layers


def _is_absolute(folder: str) -> bool:
    return "\0" not in folder and Path(os.path.expanduser(folder)).is_absolute()  # noqa: PTH111 - never raises


def _reason(error: ErrorDetails) -> str:
    """Return the message for a pydantic error. The common ones are in the user's language."""
    limits = error.get("ctx", {})
    choices = str(limits.get("expected")).replace(" or ", ", ").replace("'", "")
    reasons = {
        "literal_error": _("should be one of {choices}", choices=choices),
        "int_parsing int_type int_from_float": _("should be a whole number"),
        "float_parsing float_type finite_number": _("should be a number"),
        "bool_parsing bool_type": _("should be true or false"),
        "string_type": _("should be text"),
        "list_type tuple_type": _("should be a list"),
        "dict_type model_type": _("should be a mapping of keys to values"),
        "greater_than": _("should be more than {limit}", limit=limits.get("gt")),
        "greater_than_equal": _("should be at least {limit}", limit=limits.get("ge")),
        "less_than_equal": _("should be at most {limit}", limit=limits.get("le")),
        "missing": _("is required"),
    }
    return next((text for kinds, text in reasons.items() if error["type"] in kinds.split()), error["msg"])


def load_mapping(path: Path, text: str) -> Any:
    """Load the text of a settings file as a mapping, or raise `InvalidSettings`."""
    try:
        document = _load(text) if text else None
    except Exception as error:
        mark = getattr(error, "problem_mark", None)
        reason = getattr(error, "problem", None) or str(error) or _("not valid YAML")
        raise InvalidSettings(path, mark.line + 1 if mark else 1, "", reason) from None
    if not isinstance(document, dict | None):
        raise InvalidSettings(path, 1, "", _("should be a mapping of keys to values"))
    return document or {}


def parse_value(text: str) -> Any:
    """Parse one value that a person typed in YAML."""
    try:
        return _load(text)
    except Exception as error:
        raise UsageError(_("Not a YAML value: {error}", error=getattr(error, "problem", error))) from None


def _load(text: str) -> Any:
    """Load YAML that is within the limits. On odd tags and directives this raises errors of any kind."""
    problem = exceeded_limit(text)
    if problem:
        raise ValueError(problem)
    return yamltext.load(text)


def format_value(value: Any) -> str:
    """Format plain data on one line, as `parse_value` reads it."""
    return yamltext.dump_inline(_whole_floats_as_ints(value))


def _whole_floats_as_ints(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _whole_floats_as_ints(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_whole_floats_as_ints, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value


def key_as_written(mapping: dict[Any, Any], key: str) -> Any:
    """Return `key` as the file spells it. Letter case matters only in a project's folder."""
    if key in mapping or str(key).startswith("/"):
        return key
    return next((typed for typed in mapping if str(typed).lower() == key), key)


def unknown_key(model: type[Section], keys: Sequence[str | int]) -> str:
    """Return the message for an unknown key, with the closest known one."""
    section: Any = model()
    for key in keys[:-1]:
        section = getattr(section, str(key), None)
    known = list(type(section).model_fields) if isinstance(section, Section) else []
    close = difflib.get_close_matches(str(keys[-1]), known, 1)
    if close:
        return _("unknown key; did you mean {key}?", key=close[0])
    return _("unknown key; choose from {keys}", keys=", ".join(known)) if known else _("unknown key")


def _line_of(node: Any, keys: Sequence[str | int]) -> int:
    line = 0
    for key in keys:
        found = key_as_written(node, str(key)) if isinstance(node, dict) else key
        places = getattr(getattr(node, "lc", None), "data", None) or {}
        if found not in places:
            break
        line, node = places[found][0], node[found]
    return line + 1
