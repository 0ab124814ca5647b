"""A session's check: its state on Sessions, and the view in which it is set, run and decided on."""
