"""The routing modes, and the one function that changes them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, get_args

from dshsuite.config.scope import Change, Scope
from dshsuite.contracts.models import ModelInfo
from dshsuite.errors import Refusal
from dshsuite.i18n import _

if TYPE_CHECKING:
    from dshsuite.config.layered import Config

Mode = Literal["auto", "strong", "cheap", "delegated", "off"]
MODES: tuple[Mode, ...] = get_args(Mode)
MODE_KEY = "tiers.mode"


def describe_mode(mode: Mode) -> str:
    """Return what a mode does, in words for people."""
    return {
        "auto": _("strong in plan mode, cheap otherwise"),
        "strong": _("every request on the strong tier"),
        "cheap": _("every request on the cheap tier"),
        "delegated": _("the session's own model; only subagents are routed"),
        "off": _("the session's own model; nothing is routed"),
    }[mode]


def set_mode(config: "Config[Any]", scope: Scope, mode: Mode, catalog: Sequence[ModelInfo]) -> Change:
    """Save the mode of a session, or the default. An empty `catalog` means that DSH has not been seen yet."""
    provider = config.get(f"tiers.{mode}.provider", scope) if mode in ("strong", "cheap") else None
    if provider and catalog and all(info.provider != provider for info in catalog):
        raise Refusal(
            _("The {tier} tier is on {provider}, and DSH has no such provider.", tier=mode, provider=provider)
        )
    return config.set(MODE_KEY, mode, scope)
