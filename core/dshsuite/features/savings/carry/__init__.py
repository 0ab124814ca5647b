"""What one session in a workspace hands to the next."""
