"""What engines, panels and the CLI share through SQLite."""
