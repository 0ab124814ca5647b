"""Formats amounts of money."""

from dshsuite.i18n import _

_SIGNS = {"USD": "$", "CNY": "¥"}


def format_money(amount: float | None, currency: str = "USD") -> str:
    """Return `$1.84`, or `$0.004` below a cent. A tiny or unknown amount is never shown as 0."""
    if amount is None:
        return _("unpriced")
    sign, size = _SIGNS[currency], abs(amount)
    if size < 1e-9:
        return f"{sign}0.00"
    minus = "-" if amount < 0 else ""
    if size < 0.0005:
        return f"{minus}<{sign}0.001"
    return f"{minus}{sign}{size:,.{3 if size < 0.0095 else 2}f}"


def format_cost(cost: float | None, unpriced: int, currency: str) -> str:
    """Format a cost, with a `+` if it leaves out calls that have no price."""
    return format_money(cost, currency) + ("+" if cost is not None and unpriced else "")
