"""One settings file, read again whenever it has changed."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Generic

from dshsuite.config.last_good import LastGood
from dshsuite.config.parse import Layers, parse
from dshsuite.config.section import SectionT
from dshsuite.errors import Refusal
from dshsuite.home.files import read_text, signature
from dshsuite.i18n import _, current_language

Later = Callable[[Callable[[], None]], object]

READ_ATTEMPTS, READ_PAUSE = 10, 0.01
"""An editor empties a file, or moves it away, a moment before it writes the new text."""


@cache
def _empty_layers(model: type[SectionT]) -> Layers[SectionT]:
    """Return the layers of a missing file, which most sessions share."""
    return Layers(model.model_validate({}))


class SettingsFile(Generic[SectionT]):
    def __init__(
        self, model: type[SectionT], path: Path, last_good: LastGood, later: Later, *, of_session: bool
    ) -> None:
        """`later` runs the job that copies a valid text."""
        self.model = model
        self.path = path
        self.problem: str | None = None
        """Why the file is not in force, as of the last `refresh`."""
        self.layers: Layers[SectionT] = _empty_layers(model)
        self._last_good = last_good
        self._later = later
        self._of_session = of_session
        self._signature: str | None = None
        self._language = current_language()
        """The language of `problem`. An engine needs the user's for people, and English for models."""
        self._uncopied = ""
        """The last good text, until it has been copied."""

    def refresh(self) -> str:
        """Bring `layers` up to date, and return the file's signature."""
        current = signature(self.path)
        if current != self._signature or (self.problem and self._language != current_language()):
            self._load(current)
            self._signature, self._language = current, current_language()
        return current

    def read(self) -> str:
        """Return the file's text. Refused if it held settings and is now empty, as after a failed save."""
        for _attempt in range(READ_ATTEMPTS):
            text = read_text(self.path)
            if text or not self._last_good_text():
                return text
            time.sleep(READ_PAUSE)
        if self.path.exists():
            raise Refusal(_("{path} is empty. To drop its settings, delete it.", path=self.path))
        return ""

    def parse(self, text: str) -> Layers[SectionT]:
        if not text:
            return _empty_layers(self.model)
        return parse(self.model, self.path, text, of_session=self._of_session)

    def _last_good_text(self) -> str:
        return self._uncopied or self._last_good.read()

    def _load(self, version: str) -> None:
        try:
            text = self.read()
            self.layers, self.problem = self.parse(text), None
        except (Refusal, OSError) as error:
            self.problem = str(error)
            text = self._last_good_text()
            if text:
                with suppress(Refusal):
                    self.layers = self.parse(text)
        else:
            self._uncopied = text
            self._later(partial(self._copy, text, version))

    def _copy(self, text: str, version: str) -> None:
        is_latest = signature(self.path) == version  # Or another process may have copied a later text.
        if is_latest and self._last_good.write(text) and self._uncopied is text:
            self._uncopied = ""
