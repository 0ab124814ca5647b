"""What the demo's sessions do. Each module has a `play(stage)`, which runs in a thread of its own."""
