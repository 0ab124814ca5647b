"""Settings as defaults < `config.yaml` < project < session."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar
from weakref import WeakValueDictionary

from pydantic import create_model

from dshsuite.config.edit import UNSET, value_at, with_value
from dshsuite.config.file import SettingsFile
from dshsuite.config.last_good import LastGood
from dshsuite.config.parse import VERSION, InvalidSettings, load_mapping, unknown_key
from dshsuite.config.scope import DEFAULT, Change, Scope
from dshsuite.config.section import Section, SectionT, overlay, sets_value
from dshsuite.errors import Refusal, UsageError
from dshsuite.home import Home
from dshsuite.home.copies import real_project
from dshsuite.home.files import LOCK_TIMEOUT, locked, signature, write_atomically
from dshsuite.home.paths import typed_path
from dshsuite.i18n import _

LayerName = Literal["default", "config", "project", "session"]
PartT = TypeVar("PartT", bound=Section)


@dataclass(frozen=True)
class _Resolved(Generic[SectionT]):
    layers: list[tuple[LayerName, SectionT]]
    merged: SectionT


class Config(Generic[SectionT]):
    """The settings of a home. Every read checks the files first, so a saved change applies at once."""

    def __init__(self, model: type[SectionT], home: Home, timeout: float = LOCK_TIMEOUT) -> None:
        """`timeout` is how long a save waits for other processes."""
        self.model = model
        self._timeout = timeout
        self.home = home
        self._defaults = model()
        self._names = {field.annotation: name for name, field in model.model_fields.items()}
        self._files: dict[str | None, SettingsFile[SectionT]] = {}
        self._by_scope: dict[Scope, tuple[str, _Resolved[SectionT]]] = {}
        self._by_layers: WeakValueDictionary[tuple[int, ...], _Resolved[SectionT]] = WeakValueDictionary()
        """Merged settings by the identity of their layers, so that most sessions share one copy."""

    def settings(self, scope: Scope = DEFAULT) -> SectionT:
        return self._resolve(scope).merged

    def section(self, kind: type[PartT], scope: Scope = DEFAULT) -> PartT:
        """The top-level section of the given type."""
        section: PartT = getattr(self.settings(scope), self._names[kind])
        return section

    def stamp(self, scope: Scope = DEFAULT) -> str:
        """A string that changes whenever the settings of `scope` may have."""
        shared = self.file(None).refresh()
        return f"{shared}/{self.file(scope.session).refresh()}" if scope.session else shared

    def problems(self, scope: Scope = DEFAULT) -> list[str]:
        """Return the errors in the files of `scope`, each with its file, line and key."""
        self.stamp(scope)
        files = (self.file(session) for session in dict.fromkeys((None, scope.session)))
        return [file.problem for file in files if file.problem]

    def source(self, key: str, scope: Scope = DEFAULT) -> LayerName:
        """The layer that decides a dotted key."""
        path = key.lower().split(".")
        layers = reversed(self._resolve(scope).layers)
        return next((name for name, layer in layers if sets_value(layer, path)), "default")

    def project_setting(self, key: str, scope: Scope) -> Path | None:
        """The folder under `projects` that decides a dotted key, or None if another layer does."""
        if self.source(key, scope) != "project":
            return None
        projects = self._projects_of(scope).items()
        return [folder for folder, layer in projects if sets_value(layer, key.lower().split("."))][-1]

    def get(self, key: str = "", scope: Scope = DEFAULT) -> Any:
        """The value in force at a dotted key, as plain data."""
        path = key.lower().split(".") if key else []
        value = value_at(self.settings(scope).model_dump(mode="json"), path)
        if value is UNSET:
            raise UsageError(f"{key}: {unknown_key(self.model, path)}")
        return value

    def set(self, key: str, value: Any, scope: Scope = DEFAULT) -> Change:
        """Save plain data, or `UNSET`, at a dotted key. An edit that leaves the file invalid is refused."""
        return self._save(key, value, scope, lambda _change: True)

    def check(self, key: str, value: Any, scope: Scope = DEFAULT) -> None:
        """Refuse what `set` would refuse, and save nothing."""
        self._edit(self.file(scope.session).read(), key, value, scope)

    def undo(self, change: Change) -> None:
        """Restore the value from before `change`. Refused if someone has changed the key since."""
        self._save(change.key, change.before, change.scope, lambda undoing: undoing.before == change.after)

    def _save(self, key: str, value: Any, scope: Scope, allowed: Callable[[Change], bool]) -> Change:
        file = self.file(scope.session)
        self.home.prepare()
        with locked(self.home.suite / "config.lock", self._timeout):
            while True:  # An editor takes no lock, so start again if it saved meanwhile.
                version, text = signature(file.path), file.read()
                edited, change = self._edit(text, key, value, scope)
                if signature(file.path) == version:
                    break
            if not allowed(change):
                raise Refusal(_("{key} has been changed elsewhere since, and stays as it is.", key=key))
            if edited != text:
                write_atomically(file.path, edited or "\n")  # An empty file would pass for a failed save.
            file.refresh()  # This also stores it as the last good text.
        return change

    def _edit(self, text: str, key: str, value: Any, scope: Scope) -> tuple[str, Change]:
        """Return `text` with the value set, and the change that this makes."""
        self.get(key, scope)  # Refuses an unknown key.
        file, edited = self.file(scope.session), text
        document = load_mapping(file.path, text)
        prefix, path = _prefix(document, scope, self.home), key.lower().split(".")
        unit = self._replaced_path(path)
        before = value_at(document, prefix + unit)
        if unit != path and before in (UNSET, None) and value is not UNSET:
            inherited = reduce(getattr, unit, self.settings(scope)).model_dump(
                mode="json", exclude_defaults=True
            )
            edited = with_value(edited, prefix + unit, inherited)
        edited = with_value(edited, prefix + path, value)
        try:
            file.parse(edited)
        except InvalidSettings as error:
            file.parse(text)  # An older fault is reported with its own line.
            raise UsageError(f"{error.key}: {error.reason}") from None
        after = value_at(load_mapping(file.path, edited), prefix + unit)
        return edited, Change(".".join(unit), scope, before, after)

    def file(self, session: str | None) -> SettingsFile[SectionT]:
        """Return a session's settings file, or `config.yaml` for None."""
        if session not in self._files:
            path = self.home.session_config(session) if session else self.home.config_file
            last_good = LastGood(self.home, path)
            self._files[session] = SettingsFile(
                self.model, path, last_good, self._later, of_session=bool(session)
            )
        return self._files[session]

    def _later(self, job: Callable[[], None]) -> None:
        job()

    def forget(self, scope: Scope) -> None:
        """Free what is cached for a session that has ended."""
        self._by_scope.pop(scope, None)
        self._files.pop(scope.session, None)

    def schema(self) -> dict[str, Any]:
        """The JSON Schema of `config.yaml`."""
        projects: Any = dict[str, self.model]  # type: ignore[name-defined]
        return create_model(
            "dshsuite", __base__=self.model, version=(int, VERSION), projects=(projects, {})
        ).model_json_schema()

    def _resolve(self, scope: Scope) -> _Resolved[SectionT]:
        stamp, known = self.stamp(scope), self._by_scope.get(scope)
        if known is None or known[0] != stamp:
            known = self._by_scope[scope] = stamp, self._merge(self._layers(scope))
        return known[1]

    def _merge(self, layers: list[tuple[LayerName, SectionT]]) -> _Resolved[SectionT]:
        sections = [section for _name, section in layers]
        key = tuple(map(id, sections))
        resolved = self._by_layers.get(key)
        if resolved is None:
            resolved = self._by_layers[key] = _Resolved(layers, reduce(overlay, sections, self._defaults))
        return resolved

    def _layers(self, scope: Scope) -> list[tuple[LayerName, SectionT]]:
        layers: list[tuple[LayerName, SectionT]] = [("config", self.file(None).layers.own)]
        layers += [("project", layer) for layer in self._projects_of(scope).values()]
        if scope.session:
            layers.append(("session", self.file(scope.session).layers.own))
        return layers

    def _projects_of(self, scope: Scope) -> dict[Path, SectionT]:
        """Return the layers of the folders that hold the scope's project, outermost first."""
        projects = self.file(None).layers.projects
        if not (scope.project and projects):
            return {}
        folder = typed_path(real_project(self.home, scope.project))
        return {each: projects[each] for each in (*reversed(folder.parents), folder) if each in projects}

    def _replaced_path(self, path: list[str]) -> list[str]:
        """Return `path`, cut short at the first section that a layer replaces whole."""
        section: Any = self._defaults
        for depth, name in enumerate(path, 1):
            section = getattr(section, name, None)
            if isinstance(section, Section) and section.whole:
                return path[:depth]
        return path


def _prefix(document: Any, scope: Scope, home: Home) -> list[str]:
    """Return the keys under which the narrowest layer of `scope` lies in its file."""
    if scope.session or not scope.project:
        return []
    folder, listed = typed_path(real_project(home, scope.project)), value_at(document, ["projects"])
    names = reversed(list(listed)) if isinstance(listed, dict) else ()
    return ["projects", next((name for name in names if typed_path(name) == folder), str(folder))]
