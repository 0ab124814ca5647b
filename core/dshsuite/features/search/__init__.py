"""Search over the logs of all sessions."""
