"""The `graded` section of the settings."""

from dshsuite.config.section import Section


class GradedSettings(Section):
    pass
