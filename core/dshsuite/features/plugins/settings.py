"""The `plugins` section of the settings."""

from pydantic import Field

from dshsuite.config.section import Section

DEV_TOOLS_KEY = "plugins.dev_tools"


class PluginSettings(Section):
    dev_tools: bool = False
    """Give the model the dev_* tools. Code that it wants to run still waits for your approval."""
    reload_on_save: bool = True
    """Reload a plugin that you injected when you save one of its files. It holds for all sessions."""
    restore: bool = True
    """Load the injected plugins again when DSH starts. It holds for all sessions."""
    deadline: float = Field(default=10, gt=0, le=600)
    """Seconds that a plugin gets to import, to start or to stop, and a staged tool to run, in any session."""
    approval_timeout: float = Field(default=900, gt=0)
    """Seconds that a model's code waits for your approval before it counts as rejected."""
