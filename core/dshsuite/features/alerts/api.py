"""Sending alerts, testing the addresses, and what is wrong with them."""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from dshsuite.config.scope import DEFAULT, Scope
from dshsuite.contracts.control import Control
from dshsuite.errors import Refusal
from dshsuite.features.alerts.addresses import key_of, masked
from dshsuite.features.alerts.delivery import READ_SECONDS, Undeliverable, deliver, service_at
from dshsuite.features.alerts.settings import AlertSettings
from dshsuite.features.alerts.tables import Alert, DeliveryFailure, Kind, Outbox, Parcel
from dshsuite.home import Home
from dshsuite.home.launcher import run_detached
from dshsuite.home.locks import is_held
from dshsuite.i18n import _, phrase
from dshsuite.polling import poll

__all__ = ["AlertSettings", "DeliveryFailure", "Outbox", "Parcel", "Undeliverable"]

TEST_SECONDS = 2 * READ_SECONDS + 15
_LEVELS: dict[Kind, str] = {"finished": "success", "failed": "failure", "crashed": "failure", "test": "info"}


def sender_lock(home: Home) -> Path:
    """The lock of the one process that sends a home's alerts."""
    return home.suite / "alerts.lock"


def start_sender(home: Home) -> None:
    """Start the process that empties the outbox, unless it is running."""
    if not is_held(sender_lock(home)):
        run_detached(home, "dshsuite.background.alert_sender")


def report_failure(control: Control, scope: Scope, reason: str) -> None:
    """Alert on work that has failed outside any engine."""
    settings, now = control.config.section(AlertSettings, scope), time.time()
    if settings.send and settings.wants("failed"):
        detail = phrase("{text}", text=reason) if settings.details else None
        Outbox(control.db).add(
            Alert("failed", scope.session, scope.project, now, detail), settings.addresses, now
        )
        start_sender(control.home)


def send_parcel(control: Control, parcel: Parcel, title: str, error: str | None) -> bool:
    """Try one delivery, and return False if it is no longer wanted. `error` is why the turn failed."""
    alert = parcel.alert
    settings = control.config.section(AlertSettings, Scope(alert.project, alert.session))
    address = settings.addresses.get(parcel.address)
    if address is None or not settings.wants(alert.kind):
        return False
    detail = alert.detail or (error if alert.kind == "failed" else None)
    body = _state_label(alert.kind) + (f"\n{detail}" if detail and settings.details else "")
    deliver(address, title, body, _LEVELS.get(alert.kind, "warning"))
    return True


def send_test(control: Control, scope: Scope = DEFAULT) -> str:
    """Send a test the way that alerts go, and wait for it. Raise `Refusal` if an address fails."""
    control.require_writable()
    addresses, outbox = control.config.section(AlertSettings, scope).addresses, Outbox(control.db)
    if not addresses:
        raise Refusal(_("Set alerts.send to an address first, such as ntfy://example.com/topic."))
    started = time.time()
    outbox.add(Alert("test", scope.session, scope.project, started), addresses, started)
    start_sender(control.home)
    if not poll(lambda: outbox.count("test") == 0, TEST_SECONDS):
        raise Refusal(_("The test is still on its way. See dshsuite doctor."))
    failures = outbox.failures()
    lines = [
        f"✕ {masked(address)}: {failures[key].reason}" if key in failures else f"✓ {masked(address)}"
        for key, address in addresses.items()
    ]
    if failures.keys() & addresses.keys():
        raise Refusal("\n".join([_("The test did not reach every address."), *lines]))
    return "\n".join([_("The test was sent."), *lines])


def address_faults(control: Control, scopes: Iterable[Scope], *, thorough: bool) -> Iterator[str]:
    """Describe each address whose last delivery failed. `thorough` adds those that apprise cannot use."""
    failures = Outbox(control.db).failures()
    places = {
        key_of(address): (number, address)
        for scope in (scopes if failures or thorough else ())
        for number, address in enumerate(control.config.section(AlertSettings, scope).send, 1)
    }
    for key, (number, address) in places.items():
        reason = failures[key].reason if key in failures else None
        if thorough:
            try:
                service_at(address)
            except Undeliverable as error:
                reason = error.reason
        if reason:
            yield _(
                "Alerts do not reach address {number}, {address}: {reason}.",
                number=number,
                address=masked(address),
                reason=reason,
            )


def _state_label(kind: Kind) -> str:
    return {
        "waiting": _("waiting"),
        "blocked": _("blocked"),
        "failed": _("failed"),
        "crashed": _("failed: {error}", error=_("DSH stopped in the middle of a turn")),
        "finished": _("finished"),
        "test": _("This is a test. Alerts will arrive here."),
    }[kind]
