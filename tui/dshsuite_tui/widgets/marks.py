"""The small pictures that several views share. A state is always a word or a glyph as well as a colour."""

from datetime import date, datetime

from textual.content import Content

from dshsuite.contracts.models import Tier
from dshsuite.i18n import _

MUTED = "$foreground-muted"
UNREAD = "◆"
TIER_STYLES = {"strong": "$text-accent", "cheap": "$text-secondary"}


def tier_label(tier: Tier | None) -> Content:
    if tier is None:
        return Content.styled("-", MUTED)
    return Content.styled(_("strong") if tier == "strong" else _("cheap"), TIER_STYLES[tier])


def field(name: str, value: Content | str) -> Content:
    """Return a line with a muted name in a column of its own, and then the value."""
    return Content.styled(name, MUTED).truncate(8, pad=True) + value


def moment(at: float) -> str:
    """Return the time of day if it was today, else the date."""
    local = datetime.fromtimestamp(at)
    return local.strftime("%H:%M" if local.date() == date.today() else "%y-%m-%d")
