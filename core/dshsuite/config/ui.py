"""Settings of the panel and the CLI."""

from dshsuite.config.section import Section


class UiSettings(Section):
    theme: str = "dark"
    """The name of a built-in theme, or of a file in `suite/themes`."""
