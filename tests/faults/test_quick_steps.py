"""The short cuts that quick steps take never cost a decision."""

from dshsuite.demo.script import call
from tests.support import FLASH, PRO, write_settings


def test_a_budget_that_was_far_off_holds_at_the_step_after_it_is_reached(web):
    session, model = web.create(), web.sandbox.model
    write_settings(web.sandbox.home, "budgets: {session: 0.05, action: cheap}\n")
    web.command(session, "/tier strong")
    looks = [call("glob", pattern=f"*.{number}") for number in range(4)]
    costly = call("glob", pattern="*", unused="word " * 30_000)
    model.script(*looks, costly, *looks[:1])
    web.run(session, "Look around.")
    assert [request.model for request in model.of(session)] == [PRO] * 5 + [FLASH] * 2


def test_deeply_nested_arguments_do_not_blind_the_guard(web):
    session, model, nested = web.create(), web.sandbox.model, []
    for _ in range(300):
        nested = [nested]
    model.script(call("bash", command="rm -r ./never-created$UNSET", description="Tidy", extra=nested))
    web.run(session, "Tidy up.")
    assert "guard" in model.of(session)[-1].results[0].lower()
