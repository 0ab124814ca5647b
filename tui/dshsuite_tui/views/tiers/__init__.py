"""The tiers part of the panel."""
