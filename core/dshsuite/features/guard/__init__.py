"""What happens when the cheap tier tries something that is hard to undo."""
