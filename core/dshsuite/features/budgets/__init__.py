"""Limits on spending, and on sessions that go round in circles."""
