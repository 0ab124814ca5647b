"""A working style chosen from the first message."""
