"""The `guard` section of the settings."""

from dshsuite.config.section import Section


class GuardSettings(Section):
    pass
