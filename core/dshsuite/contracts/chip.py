"""What features show in the header of a session in DSH's web UI. The browser only draws it."""

from typing import Literal

from dshsuite.contracts.messages import Hook, Record

Tone = Literal["success", "warning", "error", "accent", "muted"]


class ChipLine(Record, frozen=True):
    """A line in the box that a part of the chip opens."""

    text: str
    tone: Tone | None = None
    details: "tuple[ChipLine, ...]" = ()
    """Folded below it, unless `is_open`."""
    is_open: bool = False


class ChipButton(Record, frozen=True):
    label: str
    command: str
    """The slash command that it runs."""
    asks: str = ""
    """If set, the prompt of a box whose text follows the command."""


class ChipPart(Record, frozen=True, kw_only=True):
    """A few words on the chip. A click runs its command, or else opens its lines and buttons."""

    name: str
    label: str
    tone: Tone | None = None
    hint: str = ""
    command: str = ""
    lines: tuple[ChipLine, ...] = ()
    buttons: tuple[ChipButton, ...] = ()


class ChipParts(Hook[tuple[ChipPart, ...]], frozen=True):
    """What does each feature add to the agent's chip? It is asked in the language of the page."""

    cumulative = True
    waits = True
