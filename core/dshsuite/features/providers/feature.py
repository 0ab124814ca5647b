"""Keeps a record of DSH's providers, and carries out what the panel and the CLI ask about them."""

import asyncio
import time

from dshsuite.contracts.calls import CallModel, HostError
from dshsuite.contracts.declarations import on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.hooks import CatalogChanged, EngineStarted
from dshsuite.contracts.messages import Hook
from dshsuite.contracts.models import Route
from dshsuite.contracts.questions import LacksKeys
from dshsuite.errors import Refusal
from dshsuite.features.providers.messages import (
    DiscoverModels,
    ForgetKey,
    ListedModel,
    PrepareProvider,
    ProviderSurvey,
    RefreshProviders,
    ReloadPatchFiles,
    RemoveKey,
    RouteTest,
    SurveyProviders,
    TryRoutes,
)
from dshsuite.features.providers.tables import StoredSurveys
from dshsuite.i18n import _
from dshsuite.text import one_line

ANSWER_SECONDS = 30
TEST_SYSTEM, TEST_PROMPT = "Answer in one word.", "Hello"


class Providers(Feature):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._surveys = StoredSurveys(services.db)
        self._surveying = asyncio.Lock()

    @on(EngineStarted, CatalogChanged)
    async def follow_changes(self, _hook: Hook[None]) -> None:
        self.bus.spawn(self._survey())

    @on(RefreshProviders)
    async def refresh(self, request: RefreshProviders) -> ProviderSurvey:
        if request.reload:
            await self.host.call(ReloadPatchFiles())
        survey = await self._survey()
        await self.services.catalog.refresh()
        return survey

    @on(LacksKeys)
    async def lacks_keys(self, _question: LacksKeys) -> bool:
        survey = await self.host.call(SurveyProviders())
        return all(provider.key == "missing" for provider in survey.providers)

    @on(PrepareProvider)
    async def prepare(self, request: PrepareProvider) -> list[ListedModel]:
        models = await self._discover(request.discover) if request.discover else []
        if request.store:
            await self.host.call(request.store)
        return models

    @on(RemoveKey)
    async def remove_key(self, request: RemoveKey) -> None:
        await self.host.call(ForgetKey(request.key_name))

    @on(TryRoutes)
    async def try_routes(self, request: TryRoutes) -> list[RouteTest]:
        return list(await asyncio.gather(*map(self._try, request.routes)))

    async def _survey(self) -> ProviderSurvey:
        """Ask DSH for its providers, and store the answer for panels."""
        async with self._surveying:  # So that an older survey never replaces a newer one.
            survey = await self.host.call(SurveyProviders())
            self._surveys.save(self.host.profile, self.services.clock(), survey)
            return survey

    async def _discover(self, call: DiscoverModels) -> list[ListedModel]:
        """Return the models that an address lists, or refuse with the reason."""
        try:
            models = await asyncio.wait_for(self.host.call(call), ANSWER_SECONDS)
            if models:
                return models
            reason = _("{url} lists no models", url=call.url)
        except TimeoutError:
            reason = _no_answer()
        except HostError as error:
            reason = str(error)
        raise Refusal(_("{reason}. If the address has no list of models, name them yourself.", reason=reason))

    async def _try(self, route: Route) -> RouteTest:
        started = time.monotonic()
        try:
            error = await asyncio.wait_for(self._failure_of(route), ANSWER_SECONDS)
        except TimeoutError:
            error = _no_answer()
        return RouteTest(*route.target, error is None, round(time.monotonic() - started, 2), error)

    async def _failure_of(self, route: Route) -> str | None:
        """Ask a route for one token. Return the error, or None if it answered."""
        info = (await self.services.catalog.describe([route]))[route.target]
        if info is None:
            return _("DSH cannot serve {route}", route=route)
        # A model that thinks first may refuse a limit of one token.
        plain = Route(*route.target, "off" if "off" in info.efforts else None)
        failure = (await self.host.call(CallModel(plain, TEST_SYSTEM, TEST_PROMPT, max_tokens=1))).failure
        return one_line(f"{failure.code}: {failure.message}", 400) if failure else None


def _no_answer() -> str:
    return _("no answer in {seconds} s", seconds=ANSWER_SECONDS)
