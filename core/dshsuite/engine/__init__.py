"""The process that DSH talks to."""
