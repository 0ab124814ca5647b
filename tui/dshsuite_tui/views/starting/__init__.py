"""The dialog and the keys that start, fork, rename and dismiss sessions."""
