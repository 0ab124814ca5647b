"""Layered YAML settings for any pydantic model."""
