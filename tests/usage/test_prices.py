"""Prices by date, hour, model, currency and the user's own list."""

from datetime import UTC, datetime

import genai_prices
import pytest
from genai_prices.data_snapshot import get_snapshot
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from dshsuite.logs.slices import PROMPT_STEPS, SLICE_SECONDS, Slice, slice_key
from dshsuite.pricing.deepseek import TARIFFS
from dshsuite.pricing.money import format_money
from dshsuite.pricing.prices import Prices
from dshsuite.pricing.settings import PriceSettings
from dshsuite.pricing.vendors import vendor_tariffs
from tests.support import FLASH, PRO
from tests.usage.support import DEEPSEEK, MILLION, SUNDAY, utc


def prices(currency="USD", **settings):
    return Prices(PriceSettings.model_validate(settings).overrides(), currency)


@pytest.mark.parametrize(
    ("model", "moment", "currency", "hit_miss_output"),
    [
        (FLASH, "2026-12-07 00:59", "USD", (0.003, 0.15, 0.60)),
        (FLASH, "2026-12-07 01:00", "USD", (0.006, 0.30, 1.20)),
        (FLASH, "2026-12-07 01:00", "CNY", (0.04, 2, 8)),
        (PRO, "2026-12-07 04:00", "USD", (0.022, 0.66, 1.98)),
        (PRO, "2026-12-07 09:59", "USD", (0.044, 1.32, 3.96)),
        (PRO, "2026-12-07 10:00", "CNY", (0.15, 4.5, 13.5)),
        (PRO, "2026-12-05 02:00", "USD", (0.022, 0.66, 1.98)),  # A Saturday.
        (PRO, "2026-08-22 02:00", "USD", (0.044, 1.32, 3.96)),  # The last Saturday with a peak.
        (PRO, "2026-10-05 02:00", "USD", (0.022, 0.66, 1.98)),  # The National Day week.
        (PRO, "2026-08-14 02:00", "USD", (0.003625, 0.435, 0.87)),
        ("deepseek-v4-flash", "2026-08-16 15:59", "USD", (0.0028, 0.14, 0.28)),
        ("deepseek-v4-flash", "2026-08-16 16:00", "CNY", (0.05, 1.5, 4.5)),
        ("deepseek-v4-flash", "2026-09-10 03:59", "USD", (0.014, 0.44, 1.32)),
        ("deepseek-v4-flash", "2026-09-10 04:00", "USD", (0.003, 0.15, 0.60)),
        ("DeepSeek-V4-Flash-Vision-Exp", "2026-12-06 04:00", "USD", (0.003, 0.15, 0.60)),
    ],
)
def test_deepseek_is_priced_by_date_hour_and_list(model, moment, currency, hit_miss_output):
    rates = prices(currency).rates(DEEPSEEK, model, utc(moment))
    assert (rates.cache_read, rates.input, rates.output) == pytest.approx(hit_miss_output)
    assert rates.cache_write == rates.input


@pytest.mark.parametrize("provider", [DEEPSEEK, "deepseek-account", "deepseek"])
@pytest.mark.parametrize(
    ("model", "cost"), [(f"{PRO}-0813", 1.32), (f"{PRO}-preview", 1.32), (f"{FLASH}-2026-09-10", 0.3)]
)
def test_another_name_of_a_deepseek_model_has_its_peak_hours(provider, model, cost):
    assert prices().cost(provider, model, utc("2026-12-07 02:00"), input=MILLION) == pytest.approx(cost)


@pytest.mark.parametrize("day", ["2026/12/01", "2026.12.1", "2026-12-1", "2026年12月1日", 20261201])
def test_a_date_may_be_written_as_people_write_it(day):
    own = prices(models=[{"model": "m", "input": 1, "output": 1, "since": day}], holidays=[day]).overrides
    assert (str(own.models[0].since), str(own.holidays[0])) == ("2026-12-01", "2026-12-01")


def test_a_date_that_could_mean_two_days_is_refused():
    with pytest.raises(ValidationError, match="year first"):
        prices(holidays=["01/12/2026"])


def test_peak_resumes_after_weekends_and_the_users_holidays():
    assert prices().next_peak_change(utc("2026-12-07 01:30")) == utc("2026-12-07 04:00")
    assert prices().next_peak_change(SUNDAY) == utc("2026-12-07 01:00")
    assert prices(holidays=["2026-12-07"]).next_peak_change(SUNDAY) == utc("2026-12-08 01:00")


@pytest.mark.parametrize(("provider", "model"), [("reseller", PRO), (DEEPSEEK, "v9"), ("", "")])
def test_an_unknown_price_is_none_and_never_zero(provider, model):
    assert prices().cost(provider, model, SUNDAY, input=MILLION) is None


def test_a_price_in_the_other_currency_needs_the_users_rate():
    call = "anthropic", "claude-sonnet-4-5", SUNDAY
    assert prices("CNY").cost(*call, output=MILLION) is None
    assert prices("CNY", cny_per_usd=7).cost(*call, output=MILLION) == pytest.approx(15 * 7)
    assert prices("CNY", cny_per_usd=7).cost(DEEPSEEK, PRO, SUNDAY, output=MILLION) == 13.5


def test_own_prices_come_first_the_narrowest_wins_and_history_stays():
    own = prices(
        cny_per_usd=8,
        models=[
            {"provider": "Lab", "model": "big", "input": 16, "output": 0, "currency": "cny"},
            {"provider": "lab", "input": 0, "output": 0},
            {"model": PRO, "input": 9, "output": 9, "since": "2026-12-07"},
        ],
    )
    assert [own.cost("lab", model, SUNDAY, cache_read=MILLION) for model in ("big", "small")] == [2, 0]
    assert own.cost(DEEPSEEK, PRO, SUNDAY, input=MILLION) == 0.66
    assert own.cost(DEEPSEEK, PRO, utc("2026-12-07 02:00"), input=MILLION) == 9
    with pytest.raises(ValidationError, match="name a provider"):
        prices(models=[{"input": 1, "output": 1}])


@given(
    route=st.sampled_from(
        [("anthropic", "claude-sonnet-4-5"), ("anthropic", "claude-opus-4-6"), ("google", "gemini-2.5-pro")]
    ),
    counts=st.tuples(*[st.integers(0, 150_000)] * 4),
    at=st.integers(int(utc("2026-01-01 00:00")), int(SUNDAY)),
)
def test_a_slice_of_another_vendor_costs_what_genai_prices_says(route, counts, at):
    fresh, read, written, output = counts
    usage = genai_prices.Usage(
        input_tokens=fresh + read + written,
        cache_read_tokens=read,
        cache_write_tokens=written,
        output_tokens=output,
    )
    theirs = genai_prices.calc_price(
        usage, route[1], provider_id=route[0], genai_request_timestamp=datetime.fromtimestamp(at, UTC)
    )
    tokens = {"input": fresh, "cache_read": read, "cache_write": written, "output": output}
    calls = Slice(*slice_key(at, *route, fresh + read + written), calls=1, **tokens)
    assert prices().cost_of(calls) == pytest.approx(float(theirs.total_price))


@pytest.mark.parametrize(
    ("provider", "model", "is_priced"),
    [
        ("openai", "gpt-5", True),
        ("OpenAI-Codex", "GPT-5", True),
        ("xai", "grok-4", True),
        ("google-vertex", "gemini-2.5-pro", True),
        ("azure", "gpt-5", True),
        ("azure", PRO, False),
        ("azure", "grok-4", False),
        ("my-openai-proxy", "gpt-5", False),
        ("litellm", "openai/gpt-5", False),
    ],
)
def test_only_a_vendor_itself_has_its_prices(provider, model, is_priced):
    assert (prices().cost(provider, model, SUNDAY, output=1) is not None) == is_priced


def test_no_price_changes_within_a_slice():
    tariffs = [tariff for listed in TARIFFS.values() for tariff in listed]
    for vendor in get_snapshot().providers:
        for model in vendor.models:
            tariffs += vendor_tariffs(vendor.id, model.id)
    assert {tariff.above for tariff in tariffs} <= {-1, *PROMPT_STEPS}
    assert {tariff.since % SLICE_SECONDS for tariff in tariffs} == {0}


def test_money_never_reads_as_nothing_unless_it_is():
    amounts = [None, 0, 0.00001, 0.004, 0.0096, -0.25, 1234.5]
    texts = ["unpriced", "$0.00", "<$0.001", "$0.004", "$0.01", "-$0.25", "$1,234.50"]
    assert [format_money(amount, "USD") for amount in amounts] == texts
    assert format_money(3, "CNY") == "¥3.00"
