"""`install` takes over the settings of the plugins that it replaces."""

from dshsuite.demo.script import Fail
from tests.support import PRO, headless

TIER_ROUTER = """\
tier-router:
  mode: strong
  subagentPolicy: sometimes
  strongEffort: low
  strongFallback:
    - {provider: backup, model: b1, reasoningEffort: medium}
    - {provider: backup}
  cheapModel: deepseek-v4-flash
"""

ROUTER_LITE = """\
- id: model-router-lite
  config:
    routes:
      - {task: review, provider: backup, model: b1}
"""


def test_imported_settings_govern_dsh_and_never_replace_the_users_own(sandbox, model, cli):
    root = sandbox.home.root
    (root / "settings.yaml.imported").write_text(TIER_ROUTER)
    (root / "profiles" / "old").mkdir(parents=True)
    (root / "profiles" / "old" / "cordis.patch.yml").write_text(ROUTER_LITE)
    sandbox.add_backup_provider()
    cli("config", "set", "tiers.cheap.model", "mine")

    report = cli("install").out
    assert "Imported tiers.strong" in report
    assert "Not imported" in report
    assert cli("config", "get", "tiers.cheap.model").out == "mine\n"
    assert cli("config", "get", "subagents.routes", "--json").json[0]["model"] == "b1"
    assert (root / "settings.yaml.imported").read_text() == TIER_ROUTER

    model.outages[PRO] = Fail(401)
    headless(sandbox)
    assert [request.model for request in model.requests] == [PRO, "b1"]
    assert model.requests[0].effort == "low"
