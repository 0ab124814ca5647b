"""Errors that are meant for people. Anything else is a bug, and keeps its traceback."""


class Refusal(Exception):
    """A valid action was not carried out. The message says why, and what to do instead."""


class UsageError(Refusal):
    """The command, option or value was not valid."""


class LockHeld(Refusal):
    """Another process did not release a lock in time."""
