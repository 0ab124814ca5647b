"""The `reasoning` section of the settings."""

from dshsuite.config.section import Section


class ReasoningSettings(Section):
    pass
