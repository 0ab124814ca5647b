"""`status`. A prompt runs it all the time, so it imports next to nothing: not even cyclopts."""

import json as json_text

from dshsuite.client import HomeControl
from dshsuite.client.pulse import take_pulse
from dshsuite.i18n import _
from dshsuite.pricing.money import format_cost


def print_status(control: HomeControl, *, json: bool = False) -> None:
    pulse = take_pulse(control)
    if json:
        cost = {"cost": pulse.today.cost, "unpriced": pulse.today.unpriced, "currency": pulse.currency}
        print(json_text.dumps({"waiting": pulse.waiting, "working": pulse.working, "today": cost}))
        return
    parts = (
        pulse.waiting and _("{count} waiting", count=pulse.waiting),
        pulse.working and _("{count} working", count=pulse.working),
        _("today {cost}", cost=format_cost(pulse.today.cost, pulse.today.unpriced, pulse.currency)),
    )
    print(" · ".join(part for part in parts if part))
