"""What a session changed in its folder, and the keys that take it back."""
