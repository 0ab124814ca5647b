"""Every binding of the panel, and the user's own keys for them."""

import pkgutil
import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import cache
from importlib import import_module

from textual.binding import Binding
from textual.dom import DOMNode
from textual.keys import KEY_NAME_REPLACEMENTS, Keys, key_to_character

import dshsuite_tui
from dshsuite.i18n import _

_MODIFIERS = re.compile(r"^((ctrl|shift|alt|super)\+)+(?=.)")
_NAMES = {key.value for key in Keys}
_SHORT_NAMES = {"esc": "escape", "pgup": "pageup", "pgdn": "pagedown"}
_UNICODE_NAMES = {short: name for name, short in KEY_NAME_REPLACEMENTS.items()}
_EVERYWHERE = {"SuiteApp", "RowTable"}
"""The classes whose keys work on every view."""


def meaning_of(binding: Binding) -> str:
    """Return a binding's tooltip, or else the short description that the footer shows."""
    return binding.tooltip or binding.description


def bindings_of(owner: type[DOMNode]) -> list[Binding]:
    """Return a class's bindings that have an id, inherited ones included."""
    declared = (each for base in owner.__mro__ for each in vars(base).get("BINDINGS", ()))
    return [each for each in declared if isinstance(each, Binding) and each.id]


@cache
def bindings_by_owner() -> dict[str, list[Binding]]:
    """Return all bindings of the panel, by the name of their class. This imports every view."""
    found = {}
    for module in pkgutil.walk_packages(dshsuite_tui.__path__, f"{dshsuite_tui.__name__}."):
        for name, owner in vars(import_module(module.name)).items():
            if isinstance(owner, type) and issubclass(owner, DOMNode) and owner.__module__ == module.name:
                found[name] = bindings_of(owner)
    return {name: bindings for name, bindings in found.items() if bindings}


def read_keymap(entries: Mapping[str, str], *, check_ids: bool) -> tuple[dict[str, str], list[str]]:
    """Return the entries of `ui.keys` that can work, and a message for each of the others.

    `check_ids` also finds unknown ids and keys used twice. That imports every view, which is slow.
    """
    keymap = {
        id.strip().lower(): [_normalise_key(key) for key in keys.split(",")] for id, keys in entries.items()
    }
    problems = {}
    for id, keys in keymap.items():
        found = [*_misspellings(keys), *(_conflicts(id, keymap) if check_ids else ())]
        if found:
            problems[id] = found[0]
    return (
        {id: ",".join(keys) for id, keys in keymap.items() if id not in problems},
        [_("ui.keys: {id} is ignored: {reason}", id=id, reason=reason) for id, reason in problems.items()],
    )


def _normalise_key(key: str) -> str:
    """Return one spelling for a key: its character if it has one, else its name in lower case."""
    key = key.strip()
    key = key if len(key) == 1 else _SHORT_NAMES.get(key.lower(), key.lower())
    character = key_to_character(_UNICODE_NAMES.get(key, key)) if key else None
    return character if character and character.isprintable() and character not in ", " else key


def _misspellings(keys: list[str]) -> Iterator[str]:
    for key in keys:
        bare = _MODIFIERS.sub("", key)
        if not bare or not (bare in _NAMES or key_to_character(bare)):
            yield _('"{key}" is not a key. Write it like x, f2 or ctrl+s.', key=key)


def _conflicts(id: str, keymap: Mapping[str, list[str]]) -> Iterator[str]:
    """Yield a message if the id is unknown, and one for each key that another action has in that place."""
    owners = bindings_by_owner()
    ids = {str(binding.id) for bindings in owners.values() for binding in bindings}
    if id not in ids:
        close = get_close_matches(id, ids, 1)
        yield _("did you mean {id}?", id=close[0]) if close else _("the help shows each action's id.")
    its_owners = {name for name, bindings in owners.items() if any(each.id == id for each in bindings)}
    neighbours = owners if its_owners & _EVERYWHERE else sorted(its_owners | _EVERYWHERE)
    for key in keymap[id]:
        for other in (binding for name in neighbours for binding in owners[name] if binding.id != id):
            if key in keymap.get(str(other.id), [_normalise_key(each) for each in other.key.split(",")]):
                yield _("{key} is the key of {other}.", key=key, other=other.id)
