"""`status`. A shell prompt runs it often, so it avoids slow imports such as cyclopts."""

import json as json_text

from msgspec import to_builtins

from dshsuite.client import HomeControl
from dshsuite.client.status import current_status
from dshsuite.i18n import _
from dshsuite.pricing.money import format_cost


def print_status(control: HomeControl, *, json: bool = False) -> None:
    status = current_status(control)
    if json:
        cost = {"cost": status.today.cost, "unpriced": status.today.unpriced, "currency": status.currency}
        counts = {name: getattr(status, name) for name in ("waiting", "working", "crashed", "unread")}
        print(json_text.dumps(counts | {"today": cost, "budgets": to_builtins(status.gauges)}))
        return
    parts = (
        status.waiting and _("{count} waiting", count=status.waiting),
        status.crashed and _("{count} crashed", count=status.crashed),
        status.unread and _("{count} unread", count=status.unread),
        status.working and _("{count} working", count=status.working),
        _("today {cost}", cost=format_cost(status.today.cost, status.today.unpriced, status.currency)),
        *(gauge.describe(status.currency) for gauge in status.gauges[:1]),
    )
    print(" · ".join(part for part in parts if part))
