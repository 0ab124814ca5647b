"""Stopping sessions and answering their questions from outside DSH."""
