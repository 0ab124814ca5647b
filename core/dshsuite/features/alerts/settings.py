"""The `alerts` section of the settings."""

from typing import Any, Literal

from pydantic import Field, SecretStr, field_validator

from dshsuite.config.fields import SECRET
from dshsuite.config.section import Section
from dshsuite.features.alerts.addresses import Address, key_of
from dshsuite.features.alerts.tables import Kind


class AlertSettings(Section):
    waiting: bool = True
    """Alert when a session waits for you, or is blocked."""
    failed: bool = True
    """Alert when a turn fails, or its DSH dies."""
    finished: bool = True
    """Alert when a turn ends."""
    fallback: bool = True
    """Alert when a session moves to a fallback model."""
    budget: bool = True
    """Alert when a session reaches a budget or repeats itself."""
    bell: bool = True
    """Ring the terminal's bell."""
    title: bool = True
    """Count waiting and failed sessions in the terminal's title."""
    desktop: Literal["auto", "osc9", "osc99", "osc777", "off"] = "auto"
    """The escape sequence that makes your terminal show a desktop notification."""
    send: tuple[Address, ...] = Field((), json_schema_extra=SECRET)
    """Addresses, in apprise's form, that are told when a session waits, is blocked, fails or finishes."""
    details: bool = False
    """Send the question, the error or the start of the reply too, beside the title and the state."""
    proxy: Address | None = Field(None, json_schema_extra=SECRET)
    """The HTTP proxy through which alerts are sent. It is read from the top of `config.yaml` only."""

    @field_validator("send", mode="before")
    @classmethod
    def _accept_one(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @property
    def addresses(self) -> dict[str, SecretStr]:
        """Each distinct address, by its key."""
        return {key_of(address): address for address in self.send}

    def wants(self, kind: Kind) -> bool:
        switch = {"blocked": "waiting", "crashed": "failed"}.get(kind, kind)
        return kind == "test" or bool(getattr(self, switch))
