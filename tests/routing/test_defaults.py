"""The default tiers: the session's own route, and that model at its highest effort."""

import pytest

from dshsuite.contracts.models import Route
from dshsuite.features.routing.fit import chain_for
from dshsuite.features.routing.settings import TierSettings
from tests.support import FLASH, PRO

OWN = Route("deepseek-account", "deepseek-v4-flash", "low")
BACKUP = [{"provider": "backup", "model": "b1"}]


def test_strong_is_the_sessions_own_model_at_max(default_web):
    session = default_web.create()
    for mode in ("auto", "strong", "cheap", "off"):
        default_web.command(session, f"/tier {mode}")
        default_web.run(session, "Go on.")
    sent = [(request.model, request.effort) for request in default_web.sandbox.model.of(session)]
    assert sent == [(FLASH, "high"), (FLASH, "max"), (FLASH, "high"), (FLASH, "high")]


@pytest.mark.parametrize(
    ("tier", "written", "first"),
    [
        ("cheap", {"fallback": BACKUP}, OWN),
        ("strong", {"fallback": BACKUP}, Route(*OWN.target, "max")),
        ("strong", {"effort": "high"}, Route(*OWN.target, "high")),
        ("strong", {"model": "follow-session"}, OWN),
        ("strong", {"provider": "backup"}, Route("backup", OWN.model, "max")),
        ("strong", {"model": PRO}, Route(OWN.provider, PRO)),
    ],
)
def test_what_a_route_leaves_out_comes_from_the_session(tier, written, first):
    assert chain_for(TierSettings.model_validate({tier: written}).of(tier), OWN)[0] == first


def test_one_line_makes_pro_the_strong_tier(cli):
    cli("config", "set", "tiers.strong.model", PRO)
    strong = cli("config", "get", "tiers.strong", "--json").json
    assert (strong["model"], strong["effort"]) == (PRO, "max")
