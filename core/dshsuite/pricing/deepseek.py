"""DeepSeek's own prices, by date. From https://api-docs.deepseek.com/quick_start/pricing, December 2026."""

from collections.abc import Collection
from datetime import date, datetime, timedelta, timezone

from dshsuite.pricing.rates import Rates, Tariff

PROVIDERS = ("deepseek-official", "deepseek-account", "deepseek")
BEIJING = timezone(timedelta(hours=8))
PEAK_HOURS = (9, 10, 11, 14, 15, 16, 17)
PEAK_SINCE = datetime(2026, 8, 17, tzinfo=BEIJING).timestamp()
DAYS_OFF_SINCE = date(2026, 8, 23)
V41_SINCE = datetime(2026, 9, 10, 12, tzinfo=BEIJING).timestamp()

HOLIDAYS = frozenset(
    date(year, month, day)
    for (year, month), days in {
        (2026, 9): (25,),
        (2026, 10): (1, 2, 5, 6, 7),
        # For 2027 only the days that the statute fixes. `prices.holidays` takes the bridging days.
        (2027, 1): (1,),
        (2027, 2): (5, 8, 9, 10),
        (2027, 4): (5,),
        (2027, 5): (3, 4),
        (2027, 6): (9,),
        (2027, 9): (15,),
        (2027, 10): (1, 4, 5),
    }.items()
    for day in days
)
"""Chinese public holidays that fall on weekdays."""


def _tariff(since: float, currency: str, hit: float, miss: float, output: float) -> Tariff:
    """Build a tariff. DeepSeek has no fee for writing the cache, so a written token costs as a miss."""
    return Tariff(Rates(miss, hit, miss, output), currency, since, peak_factor=2 if since else 1)


_V41_FLASH = (_tariff(V41_SINCE, "USD", 0.003, 0.15, 0.60), _tariff(V41_SINCE, "CNY", 0.02, 1, 4))
_V4_FLASH = (
    _tariff(0, "USD", 0.0028, 0.14, 0.28),
    _tariff(PEAK_SINCE, "USD", 0.007, 0.22, 0.66),
    _tariff(PEAK_SINCE, "CNY", 0.05, 1.5, 4.5),
)

TARIFFS: dict[str, tuple[Tariff, ...]] = {
    "deepseek-flash": _V41_FLASH,
    "deepseek-v4-flash": (*_V4_FLASH, *_V41_FLASH),
    "deepseek-v4-flash-vision-exp": _V41_FLASH,
    "deepseek-v4-pro": (
        _tariff(0, "USD", 0.003625, 0.435, 0.87),
        _tariff(PEAK_SINCE, "USD", 0.022, 0.66, 1.98),
        _tariff(PEAK_SINCE, "CNY", 0.15, 4.5, 13.5),
    ),
}


def is_peak(at: float, holidays: Collection[date] = ()) -> bool:
    """Return whether the peak rate applies. `holidays` are added to `HOLIDAYS`."""
    moment = datetime.fromtimestamp(at, BEIJING)
    if at < PEAK_SINCE or moment.hour not in PEAK_HOURS:
        return False
    day = moment.date()
    return day < DAYS_OFF_SINCE or not (day.weekday() >= 5 or day in HOLIDAYS or day in holidays)


def next_change(at: float, holidays: Collection[date] = ()) -> float:
    """Return when peak next begins or ends."""
    peak, hour = is_peak(at, holidays), at // 3_600 * 3_600
    while is_peak(hour, holidays) == peak:
        hour += 3_600
    return hour
