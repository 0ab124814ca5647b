"""The presets and bands, and the parsers for their names."""

import re
from typing import Literal, get_args

from msgspec import Struct

from dshsuite.errors import UsageError
from dshsuite.i18n import _
from dshsuite.text import one_line

Preset = Literal["off", "standard", "spec", "react", "phased"]
Band = Literal["spec", "mixed", "react", "weak"]
Pin = Literal["auto", "spec", "mixed", "react", "weak"]
Family = Literal["flash", "pro"]

PRESETS: tuple[Preset, ...] = get_args(Preset)
PINS: tuple[Pin, ...] = get_args(Pin)

MIXED_FROM, REACT_FROM = 0.2, 0.5


class ScalePoint(Struct, frozen=True):
    """A point on the scale from spec (0) to react (1). None stands for the weak band."""

    value: float | None

    @property
    def band(self) -> Band:
        if self.value is None:
            return "weak"
        return "spec" if self.value < MIXED_FROM else "mixed" if self.value < REACT_FROM else "react"

    def __str__(self) -> str:
        return f"mode={'weak' if self.value is None else f'{self.value:.2f}'} band={self.band}"


MODES: dict[str, ScalePoint] = {
    "spec": ScalePoint(0),
    "mixed": ScalePoint(0.3),
    "react": ScalePoint(1),
    "weak": ScalePoint(None),
}
_ALIASES = {"spec-lean": "spec", "balanced": "mixed", "react-lean": "react", "router": "weak"}
_FRACTION = re.compile(r"[+-]?(\d+\.\d*|\.\d+)")
_PERCENTAGE = re.compile(r"[+-]?\d+%?")


def parse_mode(text: str) -> ScalePoint | None:
    """Parse a band, a fraction or a percentage; `auto` gives None. A bare 1 is ambiguous and refused."""
    token = text.strip().lower()
    if token == "auto":
        return None
    name = _ALIASES.get(token, token)
    if name in MODES:
        return MODES[name]
    if _FRACTION.fullmatch(token):
        value = float(token)
    elif _PERCENTAGE.fullmatch(token) and token.lstrip("+0") != "1":
        value = float(token.rstrip("%")) / 100
    else:
        raise UsageError(
            _(
                '"{text}" names no band. Use spec, mixed, react, weak, auto, '
                "a fraction (0.0 to 1.0) or a percentage (0% to 100%).",
                text=one_line(text, 40),
            )
        )
    return ScalePoint(min(1.0, max(0.0, value)))


def parse_preset(text: str) -> Preset:
    for preset in PRESETS:
        if preset == text.strip().lower():
            return preset
    raise UsageError(
        _('"{text}" is not a preset. Choose from {all}.', text=one_line(text, 40), all=", ".join(PRESETS))
    )


def describe_pin(pin: Pin) -> str:
    return {
        "auto": _("the first message decides"),
        "spec": _("inspect and plan first"),
        "mixed": _("lean towards editing"),
        "react": _("produce, run, correct"),
        "weak": _("the model picks per task"),
    }[pin]
