"""Finds signs that a check passes because it was weakened. It reads texts, and runs nothing."""
