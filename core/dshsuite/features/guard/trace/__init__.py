"""Follows a script through wrappers, pipes and interpreters, and lists what it would do."""
