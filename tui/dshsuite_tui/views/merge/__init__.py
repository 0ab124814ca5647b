"""An isolated session's unmerged work."""
