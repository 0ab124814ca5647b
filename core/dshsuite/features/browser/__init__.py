"""The chip in DSH's web UI: a session's model, tier, cost, check and graded plan."""
