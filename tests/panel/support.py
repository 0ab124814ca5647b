"""Helpers for the tests of the panel."""

import asyncio

from textual.events import Key
from textual.keys import _character_to_key, key_to_character


async def type_keys(panel, keys):
    """Send characters, names of keys and events in one burst, and wait until they have taken effect."""
    for key in keys:
        if isinstance(key, str):
            key = Key(_character_to_key(key), key) if len(key) == 1 else Key(key, key_to_character(key))
        panel.app.post_message(key)
    arrived = asyncio.Event()
    panel.app.call_later(arrived.set)
    await arrived.wait()
    await panel.until(lambda: panel.app._waiting_task is None)


def place_of(panel, text):
    """The cell at which `text` starts, for a click."""
    y, line = next((y, line) for y, line in enumerate(panel.text.split("\n")) if text in line)
    return line.index(text), y
