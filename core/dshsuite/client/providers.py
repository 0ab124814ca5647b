"""Actions on providers that also need what other features know."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from dshsuite.client import HomeControl
from dshsuite.contracts.models import STOCK_ROUTE
from dshsuite.features.providers import api as providers
from dshsuite.features.providers.api import ProviderDraft, ProviderStatus, RouteTest
from dshsuite.features.routing.api.chains import configured_routes
from dshsuite.home.patch import PatchFile
from dshsuite.i18n import _


def add_provider(control: HomeControl, draft: ProviderDraft, key: SecretStr) -> ProviderStatus:
    """Add or change a provider, keeping those that each profile's bundles configure."""
    return providers.save_provider(control, draft, key, dict(bundled_configs(control)))


def remove_provider(control: HomeControl, typed: str) -> str:
    """Remove a provider, and return what was done and which routes of the settings still name it."""
    name, had_key = providers.remove_provider(control, typed)
    done = (
        _("{name} and its stored key are removed.", name=name)
        if had_key
        else _("{name} is removed.", name=name)
    )
    routes = dict.fromkeys(
        str(each) for each in configured_routes(control, STOCK_ROUTE) if each.provider == name
    )
    if not routes:
        return done
    return "\n".join([done, _("Your settings still name {routes}.", routes=", ".join(routes))])


def try_configured_routes(
    control: HomeControl, provider: str | None = None, model: str | None = None
) -> list[RouteTest]:
    """Ask for one token on each route in the settings: those of one provider, or all."""
    return providers.try_routes(control, partial(configured_routes, control), provider, model)


def bundled_configs(control: HomeControl) -> Iterator[tuple[Path, Any]]:
    """Yield each profile's patch file, with the providers that the profile's bundles configure."""
    from dshsuite.features.plugins.api import bundled_rows  # Slow to import, and rarely needed.

    for name in providers.profile_names(control.home):
        with suppress(ValueError):  # It has no manifest until it has run.
            yield PatchFile(control.home, name).path, providers.config_in(bundled_rows(control, name))
