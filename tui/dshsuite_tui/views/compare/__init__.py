"""One task under several settings."""
