"""One task, run in isolated copies under several settings."""
