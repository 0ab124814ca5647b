"""The `alerts` section of the settings."""

from dshsuite.config.section import Section


class AlertSettings(Section):
    pass
