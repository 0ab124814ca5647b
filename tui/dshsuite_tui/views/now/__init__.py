"""What the selected session is doing at this moment."""
