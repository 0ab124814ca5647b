"""The processes that work on while no panel is open. The panel and the CLI start them by name."""
