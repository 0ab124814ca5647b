"""The conversation of one session: reading, searching and replying."""
