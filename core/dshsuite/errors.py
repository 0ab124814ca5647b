"""Errors that are meant for people. Anything else is a bug, and keeps its traceback."""


class Refusal(Exception):
    """The action was understood and not done. The message says why, and what to do instead."""


class UsageError(Refusal):
    """The action was not understood."""


class LockHeld(Refusal):
    """Another process did not release a lock in time."""
