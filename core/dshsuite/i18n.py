"""Translation of every string that a person sees."""

import gettext
from pathlib import Path

from msgspec import Struct

from dshsuite.text import printable

LOCALES = Path(__file__).with_name("locale")

_catalog = gettext.NullTranslations()


def use_language(language: str) -> None:
    """Choose `en`, `zh`, or with `auto` the locale's. Call it before importing what holds labels."""
    global _catalog
    _catalog = gettext.translation(
        "dshsuite", LOCALES, None if language == "auto" else [language], fallback=True
    )


def _(template: str, /, **values: object) -> str:
    """Translate `template` and fill in its `{name}` fields."""
    text = _catalog.gettext(template)
    return printable(text.format(**values)) if values else text


def ngettext(singular: str, plural: str, count: int, /, **values: object) -> str:
    """Like `_`, for a sentence that depends on `{count}`."""
    return printable(_catalog.ngettext(singular, plural, count).format(count=count, **values))


class Phrase(Struct, frozen=True, array_like=True):
    """A sentence that is stored untranslated, so that each reader sees it in their own language."""

    template: str
    values: "dict[str, str | Phrase]" = {}

    def __str__(self) -> str:
        return _(self.template, **self.values)


def phrase(template: str, /, **values: object) -> Phrase:
    """Mark `template` for translation at the time when it is shown."""
    return Phrase(
        template,
        {name: value if isinstance(value, Phrase) else str(value) for name, value in values.items()},
    )
