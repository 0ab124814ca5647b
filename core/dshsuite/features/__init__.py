"""The features. Each is one folder, and none imports another."""
