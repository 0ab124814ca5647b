"""Model tiers: which route serves each request, and why."""
