"""Explains a bill from DSH's logs alone: what was paid for, where the cache broke, and what would save."""
