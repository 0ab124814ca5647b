"""A reader for DSH's own session logs, in every format version."""
