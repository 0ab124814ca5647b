"""`status`. A shell prompt runs it often, so it avoids slow imports such as cyclopts."""

import json as json_text

from dshsuite.client import HomeControl
from dshsuite.client.status import current_status
from dshsuite.i18n import _
from dshsuite.pricing.money import format_cost


def print_status(control: HomeControl, *, json: bool = False) -> None:
    status = current_status(control)
    if json:
        cost = {"cost": status.today.cost, "unpriced": status.today.unpriced, "currency": status.currency}
        print(json_text.dumps({"waiting": status.waiting, "working": status.working, "today": cost}))
        return
    parts = (
        status.waiting and _("{count} waiting", count=status.waiting),
        status.working and _("{count} working", count=status.working),
        _("today {cost}", cost=format_cost(status.today.cost, status.today.unpriced, status.currency)),
    )
    print(" · ".join(part for part in parts if part))
