"""The `plugins` section of the settings."""

from dshsuite.config.section import Section


class PluginSettings(Section):
    pass
