"""Widgets. They show what `dshsuite.client` reads, and hold no rule."""
