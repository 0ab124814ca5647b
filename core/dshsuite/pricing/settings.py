"""The `prices` section of the settings."""

from dshsuite.config.section import Section


class PriceSettings(Section):
    pass
