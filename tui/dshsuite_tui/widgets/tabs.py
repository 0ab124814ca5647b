"""A choice between a few things, in a line or in a pane's title."""

from collections.abc import Mapping
from typing import TypeVar

from textual.content import Content
from textual.style import Style

KeyT = TypeVar("KeyT", bound=str | int)


def tabs(labels: Mapping[KeyT, str], current: KeyT, action: str) -> Content:
    """Return the labels in a line. A click on one runs the view's `action` with that label's key."""
    return Content().join(
        Content.styled(
            f" {label} ", "b reverse $text-primary" if key == current else "not bold $foreground-muted"
        ).stylize(Style.from_meta({"action": f"{action}({key!r})"}))
        for key, label in labels.items()
    )
