"""The `savings` section of the settings."""

from dshsuite.config.section import Section


class SavingsSettings(Section):
    pass
