"""Each profile's providers, as its engine last saw them."""

import msgspec
from msgspec import Struct

from dshsuite.features.providers.messages import ProviderSurvey
from dshsuite.store.database import Schema, Tables


class DatedSurvey(Struct, frozen=True):
    at: float
    survey: ProviderSurvey


class StoredSurveys(Tables):
    schema = Schema(
        "providers",
        ("CREATE TABLE provider_surveys (profile TEXT PRIMARY KEY, at REAL NOT NULL, survey BLOB NOT NULL)",),
    )

    def save(self, profile: str, at: float, survey: ProviderSurvey) -> None:
        query = "REPLACE INTO provider_surveys VALUES (?, ?, ?)"
        self.db.write(query, profile, at, msgspec.json.encode(survey))

    def by_profile(self) -> dict[str, DatedSurvey]:
        """Return each profile's latest survey, oldest first."""
        rows = self.db.execute("SELECT profile, at, survey FROM provider_surveys ORDER BY at")
        return {
            profile: DatedSurvey(at, msgspec.json.decode(blob, type=ProviderSurvey))
            for profile, at, blob in rows
        }
