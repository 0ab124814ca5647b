"""DSH's model providers: adding one, storing its key, and testing routes."""
