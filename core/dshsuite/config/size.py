"""Limits on settings, checked with a fast parser before the slow one that keeps comments gets the text."""

from dshsuite.i18n import _

MAX_CHARACTERS = 256_000
MAX_VALUES = 20_000
"""Keys and values, with those behind an alias counted at each use."""
MAX_DEPTH = 30
_UNCHECKED_CHARACTERS = 2_000
"""Without aliases, a text this short is not worth the import of a second parser."""


def exceeded_limit(text: str) -> str | None:
    """Return a message for the first limit that `text` exceeds, or None."""
    if len(text) > MAX_CHARACTERS:
        return _("longer than {limit:,} characters", limit=MAX_CHARACTERS)
    if len(text) <= _UNCHECKED_CHARACTERS and "&" not in text:
        return None
    import yaml

    too_deep = _("nested more than {limit} levels deep", limit=MAX_DEPTH)
    values, sizes = 0, dict[str | None, int]()
    unclosed: list[tuple[str | None, int]] = []
    try:
        for event in yaml.parse(text.replace("\t", " "), getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            if isinstance(event, yaml.CollectionStartEvent):
                unclosed.append((event.anchor, values))
            elif isinstance(event, yaml.CollectionEndEvent):
                anchor, before = unclosed.pop()
                sizes[anchor] = values - before
            if isinstance(event, yaml.NodeEvent):
                values += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
            if len(unclosed) > MAX_DEPTH:
                return too_deep
            if values > MAX_VALUES:
                return _("more than {limit:,} keys and values, aliases included", limit=MAX_VALUES)
    except yaml.YAMLError as error:  # The slow parser reports all other errors.
        return too_deep if "nesting depth" in str(error) else None
    return None
