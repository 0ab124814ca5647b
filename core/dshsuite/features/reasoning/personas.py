"""The persona, first tools and guide of each band."""

from fnmatch import fnmatchcase

from dshsuite.features.reasoning.bands import Band, Family, Preset
from dshsuite.features.reasoning.classify import Classification
from dshsuite.features.reasoning.settings import ReasoningSettings
from dshsuite.features.reasoning.texts import TEXTS

SHELLS = ("bash", "pwsh")
"""DSH offers only one of them, depending on the system."""
PLANNING_TOOLS = ("ask_user_question", "exit_plan_mode")
TESTINESS = {"spec": "normal", "mixed": "light", "react": "suppressed", "weak": "light"}

_CORE_TOOLS = {
    "spec": ("read", "edit", "glob", "grep"),
    "mixed": ("read", "edit", "write", "glob", "grep"),
    "react": ("read", "write", "edit"),
    "weak": ("read", "write", "edit"),
}


def family_of(model: str, settings: ReasoningSettings) -> Family | None:
    for family in ("flash", "pro"):
        if any(fnmatchcase(model.lower(), pattern) for pattern in getattr(settings.families, family)):
            return family
    return None


def persona_band(preset: Preset, band: Band, *, overridden: bool) -> Band:
    """Return the band whose persona is used. `react` and `phased` use the minimal one unless overridden."""
    return "spec" if preset in ("react", "phased") and not overridden else band


def persona_for(
    preset: Preset, band: Band, family: Family, settings: ReasoningSettings, minimal: str | None
) -> str:
    name = f"weak_{family}" if band == "weak" else band
    anchors = [text for key, text in TEXTS.templates.items() if key.startswith("anchors.")]
    if preset == "spec":
        anchors.append(TEXTS["depth"])
    parts = {"choice": TEXTS["choice"], "anchors": " ".join(anchors), "minimal": minimal or TEXTS["minimal"]}
    persona: str = getattr(settings.personas, name) or TEXTS[f"personas.{name}"]
    for part, text in parts.items():  # Not `format`: any other braces are the user's own text.
        persona = persona.replace(f"{{{part}}}", text)
    return persona


def core_tools(preset: Preset, band: Band, model: str) -> tuple[str, ...]:
    """Return the tools that the model is shown until its first call."""
    if preset == "phased":
        return ("phase_begin",)
    if preset == "react":
        own: tuple[str, ...] = ("str_replace_editor",)
    else:
        own = _CORE_TOOLS["react" if (preset, band) == ("spec", "mixed") else band]
    image_tools = ("read_image",) if preset != "standard" and "vision" in model.lower() else ()
    return (*own, *image_tools, *SHELLS)


def takes_guides(preset: Preset, band: Band) -> bool:
    return band == "weak" and preset != "phased"


def guide_for(classification: Classification, settings: ReasoningSettings) -> str:
    name = "complex" if classification.is_complex else "simple"
    return getattr(settings.guides, name) or TEXTS[f"guides.{name}"]
