"""Routing's pure rules."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from dshsuite.contracts.agent import Origin, Situation
from dshsuite.contracts.hooks import UsageReported
from dshsuite.contracts.models import Failure, ModelInfo, Route, Usage
from dshsuite.features.routing.decide import decide, strong_fell_to_cheap
from dshsuite.features.routing.facts import BeforeExpiry, Facts
from dshsuite.features.routing.failures import Cooldown, Hop, cooldown_seconds, moves_on, targets_of
from dshsuite.features.routing.health import RouteHealth
from dshsuite.features.routing.memory import StepAttempt
from dshsuite.features.routing.messages import PastCall
from dshsuite.features.routing.modes import MODES
from dshsuite.features.routing.review import MAX_RECORD, verdict_of, work_record
from dshsuite.features.routing.settings import POLICIES, EscalationSettings, SubagentSettings, TierSettings
from dshsuite.features.routing.state import AgentState, CachedContext
from dshsuite.features.routing.switching import quote_for
from dshsuite.i18n import phrase
from dshsuite.pricing.rates import Rates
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


def model_of(route):
    return targets_of(route)[1]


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
    cooling = {model_of(ROUTES[name]): Cooldown("503", 9) for name in resting}
    facts = facts_of(mode, own=own, policy=policy, wish=wish, assigned=assigned, cooling=cooling, **flags)
    tried, first = [], decide(facts)
    while not facts.has_given_up(route := decide(facts).route):
        tried.append(route.model)
        facts.hops += (Hop(facts.as_sent(route), Failure("SERVER", "down"), is_final=True),)

    chain = {"strong": [PRO, "b2", FLASH, "b1"], "cheap": [FLASH, "b1"], None: [own]}[first.tier]
    assert tried == sorted(chain, key=lambda name: name in resting)
    assert first.tier is None or (own != "local" and mode != "off")


def test_a_child_that_was_given_a_tiers_model_keeps_its_effort_guard_and_chain():
    asked = Route(DEEPSEEK, FLASH, "low")
    assert (decide(facts_of(asked=asked, **CHILD)).tier, decide(facts_of(asked=asked, **CHILD)).route) == (
        "cheap",
        asked,
    )
    assert (
        decide(facts_of(asked=asked, cooling={model_of(asked): Cooldown("503", 9)}, **CHILD)).route.model
        == "b1"
    )


@pytest.mark.parametrize("shared", [FLASH, "b1"])
def test_strong_on_a_model_of_the_cheap_tier_is_strong_in_name_only(shared):
    facts = facts_of("strong", tiers={"strong": tier(PRO, shared), "cheap": tier(FLASH, "b1")})
    assert not strong_fell_to_cheap(facts, decide(facts))
    facts.cooling = {model_of(ROUTES[PRO]): Cooldown("503", 9)}
    assert strong_fell_to_cheap(facts, decide(facts))


def test_the_own_route_ends_every_chain_unless_a_budget_holds_the_session_on_cheap():
    down = tuple(Hop(ROUTES[name], Failure("QUOTA", "")) for name in (FLASH, "b1"))
    assert decide(facts_of(own=PRO, hops=down)).route == ROUTES[PRO]
    assert decide(facts_of(own=PRO, hops=down, cheap_only=BUDGET)).route != ROUTES[PRO]


@pytest.mark.parametrize(
    ("code", "message", "moves"),
    [
        ("INVALID_REQUEST", "Access denied: Arrearage", True),
        ("INVALID_REQUEST", "Model names are case-sensitive", True),
        ("NEXT_YEARS_INVENTION", "", True),
        ("SERVER", "503 The content moderation service is down", True),
        ("PI_AI_ERROR", "The content moderation service timed out", True),
        ("AUTH", "403 Your account has been flagged for unusual activity", True),
        ("AUTH", "403 Your API key was flagged as leaked", True),
        ("AUTH", "403 Account suspended for violation of usage policies", True),
        ("AUTH", "403 账号因违规内容已被封禁", True),
        ("RATE_LIMIT", "429 Too many requests under our fair usage policy", True),
        ("INVALID_REQUEST", "400 Unknown parameter: content_filter_level", True),
        ("INVALID_REQUEST", "400 The input text may contain sensitive information.", False),
        ("INVALID_REQUEST", "400 ResponsibleAIPolicyViolation", False),
        ("INVALID_REQUEST", "400 moderation_blocked", False),
        ("INVALID_REQUEST", "400 输入内容不合规", False),
        ("PI_AI_ERROR", "451 The content you provided or machine outputted is blocked.", False),
        ("SERVER", "500 output new_sensitive (1027)", False),
        ("SERVER", "500 sensitive_words_detected", False),
        ("CONTEXT_WINDOW_EXCEEDED", "", False),
        ("IMAGE_OFFLOAD_REQUIRED", "", False),
        ("ABORTED", "", False),
        ("INVALID_REQUEST", "Content Exists Risk", False),
        ("INVALID_REQUEST", "400 data_inspection_failed", False),
        ("INVALID_REQUEST", "系统检测到输入或生成内容可能包含不安全或敏感内容", False),
        ("AUTH", "403 This model requires moderation. Your input was flagged", False),
        ("PI_AI_ERROR", "Provider finish_reason: content_filter", False),
        ("PI_AI_ERROR", "Provider stopped with: SAFETY", False),
        ("PI_AI_ERROR", "The model refused to complete the request", False),
    ],
)
def test_only_an_overflow_a_content_filter_and_a_cancel_stay_put(code, message, moves):
    assert moves_on(Failure(code, message)) == moves


RATES = {FLASH: Rates(0.15, 0.003, 0.15, 0.6), PRO: Rates(0.66, 0.022, 0.66, 1.98)}


def warm_facts(*warm, **more):
    """The last of the (model, effort, tokens) holds the whole context."""
    warmths = tuple(
        CachedContext(Route(*ROUTES[name].target, effort), tokens, 0) for name, effort, tokens in warm
    )
    return facts_of(warm=warmths, rates_of=lambda route, _tokens: RATES.get(route.model), **more)


def test_a_quote_counts_what_the_other_route_has_not_cached():
    facts = warm_facts((PRO, "high", 150_000), (FLASH, "high", 200_000))
    assert quote_for(facts, ROUTES[FLASH]) is None
    assert quote_for(facts, Route(DEEPSEEK, FLASH, "max")).cost == pytest.approx(0.2 * (0.15 - 0.003))
    assert quote_for(facts, ROUTES[PRO]).cost == pytest.approx(0.05 * 0.66 + 0.15 * 0.022 - 0.2 * 0.003)
    assert (quote_for(facts, ROUTES["b1"]).tokens, quote_for(facts, ROUTES["b1"]).cost) == (200_000, None)


ESCALATION, EFFORT = BeforeExpiry(True, None, {}), BeforeExpiry(False, "max", {})
FALLBACK = BeforeExpiry(False, None, {model_of(ROUTES[FLASH]): Cooldown("503", 0)})


@pytest.mark.parametrize(
    ("lapsed", "warm", "returns"),
    [
        (ESCALATION, [(FLASH, "high", 90_000), (PRO, "high", 100_000)], True),
        (ESCALATION, [(PRO, "high", 900_000)], False),
        (EFFORT, [(FLASH, "high", 90_000), (FLASH, "max", 100_000)], False),
        (EFFORT, [(FLASH, "high", 99_500), (FLASH, "max", 100_000)], True),
        (FALLBACK, [("b1", "high", 100_000)], False),
        (None, [("b1", "high", 100_000)], True),
    ],
)
def test_the_return_in_mid_turn_is_made_once_it_is_the_cheaper_course(lapsed, warm, returns):
    assert (decide(warm_facts(*warm, before_expiry=lapsed)).route == ROUTES[FLASH]) == returns


@pytest.mark.parametrize(("kind", "answers"), [("reply", True), ("attempt", False), ("side call", False)])
def test_a_side_call_on_the_same_model_does_not_answer_the_step(kind, answers):
    report = UsageReported(kind, 0, ROUTES[FLASH], Usage(input=500), Origin(ROUTES[FLASH], "default"))
    assert StepAttempt(waiting_for=ROUTES[FLASH]).is_answered_by(report) == answers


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
    assert health.cooling("a", 400)[model_of(ROUTES[FLASH])].until == 500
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
    record = work_record([*calls, PastCall("bash", {"command": "pytest"})])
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
