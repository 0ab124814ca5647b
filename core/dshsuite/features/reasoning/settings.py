"""The `reasoning` section of the settings."""

from typing import Annotated

from pydantic import Field, StringConstraints

from dshsuite.config.section import Section
from dshsuite.features.reasoning.bands import Pin, Preset

Word = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1, max_length=80)]
Words = Annotated[tuple[Word, ...], Field(max_length=500)]
Prompt = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=8_000)]


class WordSettings(Section):
    build: Words = ()
    """More words or phrases that count towards the react band."""
    fix: Words = ()
    """More words or phrases that count towards the spec band."""
    complex: Words = ()
    """More words or phrases that call for the longer guide."""
    ignore: Words = ()
    """Words that do not count, built-in ones included, and phrases inside which no word counts."""


class PersonaSettings(Section):
    spec: Prompt | None = None
    """Replaces the spec band's persona. In any persona, {minimal} is that of DSH's minimal preset."""
    mixed: Prompt | None = None
    """Replaces the mixed band's persona."""
    react: Prompt | None = None
    """Replaces the react band's persona."""
    weak_flash: Prompt | None = None
    """Replaces the weak band's persona on the flash family."""
    weak_pro: Prompt | None = None
    """Replaces the weak band's persona on the pro family."""


class GuideSettings(Section):
    simple: Prompt | None = None
    """Replaces the guide that follows a short task in the weak band."""
    complex: Prompt | None = None
    """Replaces the guide that follows a complex task in the weak band."""


class FamilySettings(Section):
    flash: Words = ("*deepseek*flash*",)
    """Patterns of the model ids that get the flash texts."""
    pro: Words = ("*deepseek*pro*",)
    """Patterns of the model ids that get the pro texts."""


class ReasoningSettings(Section):
    preset: Preset = "off"
    """How a session's working style is chosen. A session keeps the preset of its first request."""
    band: Pin = "auto"
    """A band to use whatever the first message says. Only a session's own setting reaches it once begun."""
    words: WordSettings = Field(default_factory=WordSettings)
    """Changes to the classifier's vocabularies."""
    personas: PersonaSettings = Field(default_factory=PersonaSettings)
    """Your own personas."""
    guides: GuideSettings = Field(default_factory=GuideSettings)
    """Your own guides."""
    families: FamilySettings = Field(default_factory=FamilySettings)
    """Which models get which texts. A model in no family keeps DSH's own persona and tools."""
