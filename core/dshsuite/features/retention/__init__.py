"""What we store of a session goes when DSH's log of it is deleted."""
