"""Translation of every string that a person sees."""

import gettext
import locale
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from msgspec import Struct

from dshsuite.text import printable

CHINESE_CATALOG = Path(__file__).with_name("locale") / "zh_Hans" / "LC_MESSAGES" / "dshsuite.mo"

_SIMPLIFIED = r"(?i)zh($|[.@]|[_-](cn|sg|hans))|chinese \(simplified\)"  # The last is Windows' name.

_process_language = "en"
_task_language: ContextVar[str | None] = ContextVar("language", default=None)


def locale_language() -> str:
    """The first of our languages that the locale asks for. As in GNU programs, `LC_ALL=C` means English."""
    variables = filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG")))
    name = next(variables, None) or locale.setlocale(locale.LC_CTYPE)
    if name not in ("C", "POSIX"):
        for wanted in (os.environ.get("LANGUAGE") or name).split(":"):
            if re.match(_SIMPLIFIED, wanted):
                return "zh"
            if wanted.startswith("en"):
                break
    return "en"


def use_language(language: str) -> None:
    """Choose `en`, `zh`, or with `auto` the locale's. Call it before importing what holds labels."""
    global _process_language
    _process_language = locale_language() if language == "auto" else language


@contextmanager
def speaking(language: str) -> Iterator[None]:
    """Use `language` in this task alone. An engine writes to people and to models in different ones."""
    token = _task_language.set(locale_language() if language == "auto" else language)
    try:
        yield
    finally:
        _task_language.reset(token)


def current_language() -> str:
    return _task_language.get() or _process_language


@cache
def _catalog(language: str) -> gettext.NullTranslations:
    if language != "zh":
        return gettext.NullTranslations()
    with CHINESE_CATALOG.open("rb") as file:
        return gettext.GNUTranslations(file)


def _(template: str, /, **values: object) -> str:
    """Translate `template` and fill in its `{name}` fields."""
    text = template and _catalog(current_language()).gettext(template)  # "" names the catalog's header.
    return printable(text.format(**values)) if values else text


def ngettext(singular: str, plural: str, count: int, /, **values: object) -> str:
    """Like `_`, for a sentence that depends on `{count}`."""
    text = _catalog(current_language()).ngettext(singular, plural, count)
    return printable(text.format(count=count, **values))


class Phrase(Struct, frozen=True, array_like=True):
    """A sentence that is stored untranslated, so that each reader sees it in their own language."""

    template: str
    values: "dict[str, str | Phrase]" = {}

    def __str__(self) -> str:
        return _(self.template, **self.values)


def phrase(template: str, /, **values: object) -> Phrase:
    """Mark `template` for translation at the time when it is shown."""
    return Phrase(template, {name: _storable(value) for name, value in values.items()})


def _storable(value: object) -> str | Phrase:
    """Return `value` as text, or as a phrase if it is one or is an error raised with one."""
    message = value.args[0] if isinstance(value, Exception) and value.args else value
    return message if isinstance(message, Phrase) else str(value)
