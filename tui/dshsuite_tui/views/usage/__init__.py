"""The Usage view: cost and tokens over time."""
