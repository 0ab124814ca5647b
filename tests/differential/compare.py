"""The same scenarios on stock DSH and with dshsuite's defaults."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from dshsuite.demo.cache import CHARACTERS_PER_TOKEN
from dshsuite.demo.model import ScriptedModel
from dshsuite.demo.sandbox import Sandbox
from tests.differential.player import Outcome, Player
from tests.differential.scenarios import REFUSALS, Scenario, scenario_for
from tests.support import FLASH, faults_of

FIXED_TEXT_TOKENS = 3_000 // CHARACTERS_PER_TOKEN
"""The most that default settings may add in tools and prompt."""


@dataclass(frozen=True)
class Comparison:
    scenario: Scenario
    stock: Outcome
    suite: Outcome

    @property
    def shortfalls(self):
        """What only stock DSH achieved, the invalid requests that only we sent, and our own faults."""
        faults = self.suite.shown & {"fault", "wrong restore"}
        invalid = (set(self.suite.rejected) - set(self.stock.rejected)) | faults
        return sorted(self.stock.achieved - self.suite.achieved) + sorted(invalid)

    @property
    def met_a_refusal(self):
        return self.scenario.provider_lacks in REFUSALS and "max" in self.suite.efforts

    @property
    def has_comparable_cost(self):
        """A turn that only we complete costs more, and so may a tier. Some scripts are never billed."""
        ended_alike = self.stock.achieved == self.suite.achieved
        return ended_alike and bool(self.stock.charges) and not self.scenario.asks_for_a_tier

    @property
    def extra_input(self):
        """Our uncached tokens less stock's, for each time that stock sent its tools uncached."""
        stock, suite = (sum(charge.input for charge in side.charges) for side in (self.stock, self.suite))
        tools_and_prompt = self.stock.charges[0].input
        cold_starts = sum(charge.cache_read < tools_and_prompt / 2 for charge in self.stock.charges)
        return (suite - stock) / max(cold_starts, 1)


def compare(seeds, own_model=FLASH):
    """`own_model` is the one that DSH starts sessions on."""
    scenarios = [scenario_for(seed) for seed in seeds]
    with ThreadPoolExecutor() as pool:
        stock, suite = pool.map(lambda installs: _play(scenarios, own_model, installs), (False, True))
    return [Comparison(scenario, stock[scenario.seed], suite[scenario.seed]) for scenario in scenarios]


def _play(scenarios, own_model, installs):
    with tempfile.TemporaryDirectory(prefix="dshsuite-differential-") as folder, ScriptedModel() as model:
        sandbox = Sandbox(Path(folder), model)
        if installs:
            sandbox.install()
        outcomes = Player(sandbox, own_model).play(scenarios)
        assert not (installs and faults_of(sandbox.home))
        return outcomes
