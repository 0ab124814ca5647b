"""Long tasks in which finished means checked."""
