"""Widgets. They show what `dshsuite.control` reads, and hold no rule."""
