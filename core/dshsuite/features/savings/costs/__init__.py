"""What dshsuite adds to a bill: its text, its routes and the cache that it loses."""
