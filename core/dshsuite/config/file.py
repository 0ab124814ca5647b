"""One settings file, read again whenever it has changed."""

import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Generic

from dshsuite.config.parse import Layers, parse
from dshsuite.config.section import SectionT
from dshsuite.errors import Refusal
from dshsuite.home.files import read_text, signature
from dshsuite.store.last_good import LastGood


class SettingsFile(Generic[SectionT]):
    def __init__(self, model: type[SectionT], path: Path, last_good: LastGood, *, of_session: bool) -> None:
        self.model = model
        self.path = path
        self.problem: str | None = None
        """Why the file is not in force, as of the last `refresh`."""
        self.layers: Layers[SectionT] = Layers(model.model_validate({}))
        self._last_good = last_good
        self._of_session = of_session
        self._signature: str | None = None

    def refresh(self) -> str:
        """Bring `layers` up to date, and return the file's signature."""
        current = signature(self.path)
        if current != self._signature:
            self._load()
            self._signature = current
        return current

    def parse(self, text: str) -> Layers[SectionT]:
        return parse(self.model, self.path, text, of_session=self._of_session)

    def _load(self) -> None:
        try:
            text = read_text(self.path)
            self.layers, self.problem = self.parse(text), None
        except (Refusal, OSError) as error:
            self.problem = str(error)
            with suppress(Refusal, sqlite3.Error):
                self.layers = self.parse(self._last_good.recall(self.path.name))
        else:
            with suppress(sqlite3.Error):  # A full or read-only disk must not block valid settings.
                self._last_good.remember(self.path.name, text)
