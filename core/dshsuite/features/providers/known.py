"""Which providers DSH has, and which routes it therefore cannot use."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import yaml
from msgspec import Struct
from msgspec.structs import replace

from dshsuite.contracts.catalog import StoredCatalog
from dshsuite.contracts.models import Route
from dshsuite.errors import Refusal
from dshsuite.features.providers.drafts import DEEPSEEK
from dshsuite.features.providers.messages import KeyState, Provider
from dshsuite.features.providers.rows import (
    DEEPSEEK_ROW,
    PROVIDERS_ROW,
    files_in_force,
    model_ids,
    saved_config,
    saved_providers,
)
from dshsuite.features.providers.tables import DatedSurvey, StoredSurveys
from dshsuite.home import Home
from dshsuite.home.files import read_text
from dshsuite.i18n import _
from dshsuite.store.database import Database

DEEPSEEK_KEY = "DEEPSEEK_API_KEY"
DEEPSEEK_ACCOUNT = "deepseek-account"
ANY_PROFILE = ""
_ASSIGNED_NAME = re.compile(r"""^\s*(?:export\s+)?(\w+)[ \t]*=[ \t]*["']?[^\s"'#]""", re.MULTILINE)


class ProviderStatus(Struct, frozen=True):
    """A provider as the panel and the CLI list it."""

    id: str
    has_key: bool | None
    """None for a provider that names no key."""
    key: KeyState
    key_name: str | None
    models: list[str]
    problem: str | None
    """Why it cannot be used; None if it can."""


@dataclass(frozen=True)
class KnownProviders:
    """What is known of DSH's providers, from its engines' reports and from its files."""

    by_profile: Mapping[str, Mapping[str, Provider]]
    """Each running profile's providers. While none runs, `ANY_PROFILE` has those in DSH's files."""
    models: Mapping[str, list[str]]
    """Each provider's models: those that DSH last listed, and those that its files name."""
    offered: list[str]
    """DSH's own list; empty until a DSH has run with the adapter."""
    default: Route | None
    """The route of a new session."""

    @property
    def is_live(self) -> bool:
        """Whether this is what a running DSH reports."""
        return ANY_PROFILE not in self.by_profile

    @property
    def by_id(self) -> dict[str, Provider]:
        """The providers of all profiles. A key that one of them lacks counts as missing."""
        every = [provider for providers in self.by_profile.values() for provider in providers.values()]
        return {each.id: each for each in (*every, *(each for each in every if each.key == "missing"))}

    def id_of(self, typed: str) -> str:
        """Return the id of the provider that a typed name means, whatever its letter case."""
        if typed in self.by_id:
            return typed
        name = typed.strip().lower()
        by_lower_case = {"deepseek": DEEPSEEK} | {each.lower(): each for each in self.by_id}
        return by_lower_case.get(name, name)

    def statuses(self) -> list[ProviderStatus]:
        statuses = []
        for name, provider in sorted(self.by_id.items()):
            has_key = None if provider.key == "unknown" else provider.key != "missing"
            models, problem = self.models.get(name, []), self.why_unusable(name)
            statuses.append(ProviderStatus(name, has_key, provider.key, provider.key_name, models, problem))
        return statuses

    def why_unusable(self, provider: str, model: str | None = None) -> str | None:
        """Return why a provider, or one model of it, cannot be called. An empty name means DeepSeek."""
        found = {profile: _why_unusable(each, provider) for profile, each in self.by_profile.items()}
        reasons = {profile: reason for profile, reason in found.items() if reason}
        reason = next(iter(reasons.values()), None)
        if reason and len(reasons) < len(self.by_profile):
            return _("{reason} in {profiles}", reason=reason, profiles=", ".join(reasons))
        return reason or (_("no such model") if model and self._lacks_model(provider, model) else None)

    def _lacks_model(self, provider: str, model: str) -> bool:
        """Return whether a provider lacks a model. DeepSeek serves models that it does not list."""
        models = self.models.get(provider)
        return bool(models and model not in models and self.by_id[provider].settings_row == PROVIDERS_ROW)


def read_providers(home: Home, db: Database, running_profiles: Collection[str]) -> KnownProviders:
    """Return the providers of the running profiles; if none runs, those that DSH will start with."""
    surveys = StoredSurveys(db).by_profile()
    by_profile = {
        profile: {provider.id: provider for provider in dated.survey.providers}
        for profile, dated in surveys.items()
        if profile in running_profiles
    }
    by_profile = by_profile or {ANY_PROFILE: _at_next_start(home, surveys.values())}
    models = _models_by_provider(home, db)
    if not surveys:
        return KnownProviders(by_profile, models, [], None)
    latest = max(surveys.items(), key=lambda item: (item[0] in running_profiles, item[1].at))[1].survey
    return KnownProviders(by_profile, models, latest.offered, latest.default)


def _why_unusable(providers: Mapping[str, Provider], name: str) -> str | None:
    names = (name,) if name else (DEEPSEEK, DEEPSEEK_ACCOUNT)
    found = [providers[each] for each in names if each in providers]
    if not found:
        return _("no such provider")
    if any(provider.key != "missing" for provider in found):
        return None
    return _("no key") if found[0].key_name else _("signed out")


def _models_by_provider(home: Home, db: Database) -> dict[str, list[str]]:
    listed = [(info.provider, info.model) for info in StoredCatalog(db).models()]
    saved = [(name, model) for name, fields in saved_providers(home).items() for model in model_ids(fields)]
    models: dict[str, list[str]] = {}
    for provider, model in dict.fromkeys(listed + saved):
        models.setdefault(provider, []).append(model)
    return models


def _at_next_start(home: Home, surveys: Collection[DatedSurvey]) -> dict[str, Provider]:
    """Return the providers that DSH will start with, judged by its files and its last report."""
    credentials = _read_credentials(home)
    found = {provider.id: provider for provider in (*_last_reported(home, surveys), *_in_patch_files(home))}
    sign_in: KeyState = "unknown" if credentials.records else "missing"  # A sign-in is one of the records.
    found.setdefault(DEEPSEEK_ACCOUNT, Provider(DEEPSEEK_ACCOUNT, sign_in))
    # DSH may be started from another shell than this one.
    seen = (each for dated in surveys for each in dated.survey.providers if each.key == "environment")
    exported = {provider.key_name for provider in seen} | _exported_names(home)

    def with_key_state(provider: Provider) -> Provider:
        if not provider.key_name:
            return provider
        if provider.key_name in credentials.refs:
            return replace(provider, key="stored")
        return replace(provider, key="environment" if provider.key_name in exported else "missing")

    return {name: with_key_state(provider) for name, provider in found.items()}


def _last_reported(home: Home, surveys: Iterable[DatedSurvey]) -> Iterator[Provider]:
    """Yield the providers that DSH last had, except those that a later edit may have removed."""
    edited_at = max((path.stat().st_mtime for path in files_in_force(home) if path.exists()), default=0)
    for dated in surveys:
        is_current = dated.at > edited_at
        for provider in dated.survey.providers:
            if is_current or provider.settings_row != PROVIDERS_ROW:
                yield provider


def _in_patch_files(home: Home) -> Iterator[Provider]:
    deepseek = saved_config(files_in_force(home, DEEPSEEK_ROW)[0], DEEPSEEK_ROW)
    yield Provider(DEEPSEEK, key_name=_key_name(deepseek) or DEEPSEEK_KEY, settings_row=DEEPSEEK_ROW)
    for name, fields in saved_providers(home).items():
        yield Provider(name, key_name=_key_name(fields), settings_row=PROVIDERS_ROW)


def _key_name(fields: Any) -> str | None:
    name = fields.get("apiKeyEnv") if isinstance(fields, dict) else None
    return str(name) if isinstance(name, str) else None


class _CredentialNames(Struct, frozen=True):
    refs: Collection[str] = ()
    records: Collection[str] = ()


def _read_credentials(home: Home) -> _CredentialNames:
    """Return the names in DSH's credentials file. Errors are dropped, as their text could quote a key."""
    with suppress(Refusal, OSError, yaml.YAMLError, AttributeError, TypeError):
        document = yaml.load(read_text(home.root / ".credentials.yaml"), yaml.BaseLoader)
        return _CredentialNames(set(document.get("refs", ())), set(document.get("records", ())))
    return _CredentialNames()


def _exported_names(home: Home) -> set[str]:
    """Return the names of the variables that our environment or the home's `.env` sets."""
    names = {name for name, value in os.environ.items() if value}
    with suppress(Refusal, OSError):
        names.update(_ASSIGNED_NAME.findall(read_text(home.root / ".env")))
    return names
