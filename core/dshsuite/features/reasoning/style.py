"""The persona, first tools and guide of each band."""

from fnmatch import fnmatchcase

from dshsuite.features.reasoning.bands import Band, Family, Preset
from dshsuite.features.reasoning.classify import Classification
from dshsuite.features.reasoning.data import data
from dshsuite.features.reasoning.settings import ReasoningSettings

SHELLS = ("bash", "pwsh")
"""DSH offers the one that suits the machine."""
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
    """The band whose persona is used. Two presets keep to the minimal one unless told otherwise."""
    return "spec" if preset in ("react", "phased") and not overridden else band


def persona_for(
    preset: Preset, band: Band, family: Family, settings: ReasoningSettings, minimal: str | None
) -> str:
    texts = data("texts")
    name = f"weak_{family}" if band == "weak" else band
    anchors = [*texts["anchors"].values(), *([texts["depth"]] if preset == "spec" else [])]
    parts = {"choice": texts["choice"], "anchors": " ".join(anchors), "minimal": minimal or texts["minimal"]}
    persona: str = getattr(settings.personas, name) or texts["personas"][name]
    for part, text in parts.items():  # Not `format`: any other braces are the user's own text.
        persona = persona.replace(f"{{{part}}}", text)
    return persona


def core_tools(preset: Preset, band: Band, model: str) -> tuple[str, ...]:
    """What the model is shown until its first call."""
    if preset == "phased":
        return ("phase_begin",)
    if preset == "react":
        own: tuple[str, ...] = ("str_replace_editor",)
    else:
        own = _CORE_TOOLS["react" if (preset, band) == ("spec", "mixed") else band]
    sight = ("read_image",) if preset != "standard" and "vision" in model.lower() else ()
    return (*own, *sight, *SHELLS)


def takes_guides(preset: Preset, band: Band) -> bool:
    return band == "weak" and preset != "phased"


def guide_for(classification: Classification, settings: ReasoningSettings) -> str:
    name = "complex" if classification.is_complex else "simple"
    guide: str = getattr(settings.guides, name) or data("texts")["guides"][name]
    return guide
