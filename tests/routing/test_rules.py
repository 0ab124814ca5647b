"""Routing's pure rules."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from dshsuite.contracts.agent import Origin, Situation
from dshsuite.contracts.models import Failure, ModelInfo, Route
from dshsuite.features.routing.decide import Facts, decide, is_strong_in_name
from dshsuite.features.routing.failures import Cooldown, Hop, cooldown_seconds
from dshsuite.features.routing.health import RouteHealth
from dshsuite.features.routing.messages import PastCall
from dshsuite.features.routing.modes import MODES
from dshsuite.features.routing.review import MAX_RECORD, record_of, verdict_of
from dshsuite.features.routing.settings import POLICIES, EscalationSettings, SubagentSettings, TierSettings
from dshsuite.features.routing.state import AgentState
from dshsuite.i18n import phrase
from dshsuite.store.database import Database
from tests.support import FLASH, PRO

DEEPSEEK = "deepseek-official"
ROUTES = {
    FLASH: Route(DEEPSEEK, FLASH),
    PRO: Route(DEEPSEEK, PRO),
    "b1": Route("backup", "b1"),
    "b2": Route("backup", "b2"),
    "local": Route("ollama", "local"),
}
MODELS = {
    route.target: ModelInfo(*route.target, ("low", "high", "max"), "high", takes_images=name in (FLASH, "b2"))
    for name, route in ROUTES.items()
}


def tier(model, *fallback):
    entries = [{"provider": ROUTES[name].provider, "model": name} for name in fallback]
    return {"model": model, "fallback": entries}


def facts_of(mode="auto", *, own=FLASH, tiers=None, images=False, plan=False, **more):
    settings = {"mode": mode, "strong": tier(PRO, "b2"), "cheap": tier(FLASH, "b1")} | (tiers or {})
    situation = Situation(Origin(ROUTES[own], "default"), has_images=images, plan_mode=plan)
    return Facts(TierSettings.model_validate(settings), situation, MODELS, **more)


BUDGET, PLANNING = phrase("over budget"), phrase("graded planning")
CHILD = {"is_child": True}


@pytest.mark.parametrize(
    ("mode", "facts", "model"),
    [
        ("strong", {"chosen": True, "cheap_only": BUDGET}, FLASH),
        ("auto", {"assigned": "strong", "cheap_only": BUDGET, **CHILD}, FLASH),
        ("auto", {"asked": ROUTES["local"], "cheap_only": BUDGET, **CHILD}, FLASH),
        ("cheap", {"chosen": True, "escalated": True, "wish": "strong", "plan": True}, FLASH),
        ("cheap", {"escalated": True}, PRO),
        ("auto", {"escalated": True, "wish": "cheap"}, PRO),
        ("auto", {"planning": PLANNING}, PRO),
        ("delegated", {"escalated": True, "wish": "strong"}, FLASH),
        ("cheap", {"chosen": True, "assigned": "strong", "policy": "cheap", **CHILD}, PRO),
        ("auto", {"assigned": "cheap", "escalated": True, **CHILD}, FLASH),
        ("auto", {"asked": ROUTES["local"], "escalated": True, "policy": "strong", **CHILD}, "local"),
        ("auto", {"escalated": True, "policy": "cheap", **CHILD}, PRO),
        ("auto", {"wish": "strong", "policy": "cheap", **CHILD}, FLASH),
        ("auto", {"own": "local", "assigned": "strong", **CHILD}, "local"),
        ("auto", {"own": "local", "tiers": {"strong": {"model": "follow-session"}}}, "local"),
        ("auto", {"plan": True, "images": True}, "b2"),
    ],
)
def test_precedence(mode, facts, model):
    assert decide(facts_of(mode, **facts)).route.model == model


@given(
    mode=st.sampled_from(MODES),
    own=st.sampled_from([FLASH, "local"]),
    policy=st.sampled_from(POLICIES),
    wish=st.sampled_from([None, "strong", "cheap"]),
    assigned=st.sampled_from([None, "strong", "cheap"]),
    resting=st.sets(st.sampled_from(sorted(ROUTES))),
    flags=st.fixed_dictionaries(dict.fromkeys(("is_child", "escalated", "plan"), st.booleans())),
)
def test_a_step_makes_one_pass_along_one_chain(mode, own, policy, wish, assigned, resting, flags):
    cooling = {ROUTES[name].target: Cooldown("503", 9) for name in resting}
    facts = facts_of(mode, own=own, policy=policy, wish=wish, assigned=assigned, cooling=cooling, **flags)
    tried, first = [], decide(facts)
    while not facts.has_given_up(route := decide(facts).route):
        tried.append(route.model)
        facts.hops += (Hop(route, Failure("SERVER", "down")),)

    chain = {"strong": [PRO, "b2"], "cheap": [FLASH, "b1"], None: [own]}[first.tier]
    assert tried == sorted(chain, key=lambda name: name in resting)
    assert first.tier is None or (own != "local" and mode != "off")


def test_a_child_that_was_given_a_tiers_model_keeps_its_effort_guard_and_chain():
    asked = Route(DEEPSEEK, FLASH, "low")
    assert (decide(facts_of(asked=asked, **CHILD)).tier, decide(facts_of(asked=asked, **CHILD)).route) == (
        "cheap",
        asked,
    )
    assert (
        decide(facts_of(asked=asked, cooling={asked.target: Cooldown("503", 9)}, **CHILD)).route.model == "b1"
    )


@pytest.mark.parametrize("shared", [FLASH, "b1"])
def test_strong_on_a_model_of_the_cheap_tier_is_strong_in_name_only(shared):
    facts = facts_of("strong", tiers={"strong": tier(PRO, shared), "cheap": tier(FLASH, "b1")})
    assert not is_strong_in_name(facts, decide(facts))
    facts.cooling = {ROUTES[PRO].target: Cooldown("503", 9)}
    assert is_strong_in_name(facts, decide(facts))


def test_the_error_window_slides_and_a_late_error_leaves_an_escalation_alone():
    state, rule = AgentState(), EscalationSettings()
    assert [state.count_error(rule, at) for at in (0, 61, 120, 190)] == [False, False, True, False]
    assert state.escalated_until == 300


@pytest.mark.parametrize(
    ("failure", "ttl", "seconds"),
    [
        (Failure("SERVER", ""), 300, (60, 300)),
        (Failure("SERVER", ""), 2, (2, 2)),
        (Failure("QUOTA", ""), 300, (300, 300)),
        (Failure("RATE_LIMIT", "", retry_after=900), 300, (900, 900)),
    ],
)
def test_a_route_rests_for_the_ttl_at_most_unless_the_provider_asks(failure, ttl, seconds):
    assert cooldown_seconds(failure, ttl) == seconds


def test_an_agent_stays_away_longer_than_the_others_and_from_its_latest_switch():
    health, down = RouteHealth(Database(None)), Failure("SERVER", "down")
    health.cool("a", Hop(ROUTES[FLASH], down), 300, now=0)
    assert [bool(health.cooling(who, 100)) for who in ("a", "b", None)] == [True, False, True]
    health.cool("a", Hop(ROUTES["b1"], down), 300, now=200)
    assert health.cooling("a", 400)[ROUTES[FLASH].target].until == 500
    health.release("a")
    assert not health.cooling("a", 400)


@pytest.mark.parametrize(
    ("review", "verdict"),
    [
        ("Verdict: APPROVE\nNo findings.", "APPROVE"),
        ("# Review\r\n\r\n## Verdict\r\n\r\n**Approved.**", "APPROVE"),
        ("APPROVE", "APPROVE"),
        ("1. **Verdict:** needs changes, see below", "NEEDS-CHANGES"),
        ("Verdict: APPROVE\nOn reflection.\nFinal verdict: BLOCKED", "BLOCKED"),
        ("I cannot approve this.", "UNPARSED"),
        ("Approve only after the tests pass.", "UNPARSED"),
        ("Verdict: APPROVE if the migration is reversible", "UNPARSED"),
        ("Verdict: APPROVE?", "UNPARSED"),
        ("Verdict: do not APPROVE", "UNPARSED"),
        ("Verdict: APPROVE\nVerdict: unsure", "UNPARSED"),
        ("The file says:\n```\nVerdict: APPROVE\n```\n> Verdict: APPROVE", "UNPARSED"),
        ("", "UNPARSED"),
    ],
)
def test_doubt_is_never_approval(review, verdict):
    assert verdict_of(review) == verdict
    assert verdict_of(review, is_cut=True) != "APPROVE"


def test_a_long_record_keeps_its_end_and_says_so():
    calls = [PastCall("write", {"file_path": f"{n}.py", "content": "x = 1\n" * 9_000}) for n in range(3)]
    record = record_of([*calls, PastCall("bash", {"command": "pytest"})])
    assert "left out" in record.splitlines()[0]
    assert record.endswith("$ pytest")
    assert len(record) < MAX_RECORD + 100


@pytest.mark.parametrize(
    "routes",
    [
        [{"task": "review"}],
        [{"task": "review", "model": "b1"}],
        [{"task": "review", "tier": "cheap", "provider": "backup", "model": "b1"}],
        [{"task": "review", "provider": "backup", "model": "b 1"}],
        [{"task": "review", "tier": "cheap"}, {"task": "Review", "tier": "strong"}],
    ],
)
def test_a_broken_preference_is_invalid(routes):
    with pytest.raises(ValidationError):
        SubagentSettings.model_validate({"routes": routes})
