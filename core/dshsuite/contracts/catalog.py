"""The models that DSH offers: live for an engine, and as last seen for everyone else."""

from collections.abc import Iterable, Mapping

import msgspec

from dshsuite.contracts.calls import DescribeModel, ListModels
from dshsuite.contracts.models import ModelInfo, Route
from dshsuite.contracts.ports import Host
from dshsuite.store.database import Schema, Tables

Models = Mapping[tuple[str, str], ModelInfo | None]
"""By provider and model; None for one that DSH cannot serve."""


class StoredCatalog(Tables):
    """The models that each profile listed last, for the panel and the CLI."""

    schema = Schema("catalog", ("CREATE TABLE catalog (profile TEXT PRIMARY KEY, models BLOB NOT NULL)",))

    def save(self, profile: str, models: list[ModelInfo]) -> None:
        self.db.write("REPLACE INTO catalog VALUES (?, ?)", profile, msgspec.json.encode(models))

    def models(self) -> list[ModelInfo]:
        """Return the models of all profiles. The list is empty until DSH has run with the adapter."""
        lists = self.db.execute("SELECT models FROM catalog ORDER BY profile")
        found = (info for (models,) in lists for info in msgspec.json.decode(models, type=list[ModelInfo]))
        return list({(info.provider, info.model): info for info in found}.values())


class Catalog:
    """Asks DSH about its models, and remembers the answers until the next `refresh`."""

    def __init__(self, host: Host, stored: StoredCatalog) -> None:
        self._host = host
        self._stored = stored
        self._known: dict[tuple[str, str], ModelInfo | None] = {}

    async def describe(self, routes: Iterable[Route]) -> Models:
        """Return the details of at least the models of the given routes."""
        known = self._known
        for route in routes:
            if route.target not in known:
                known[route.target] = await self._host.call(DescribeModel(*route.target))
        return known

    async def refresh(self) -> list[ModelInfo]:
        """Forget the answers, then list and store all models again."""
        self._known = {}
        models = await self._host.call(ListModels())
        self._stored.save(self._host.profile, models)
        return models
