"""Checks: a command decides whether the work is done, and a pass that was got by weakening it is flagged."""
