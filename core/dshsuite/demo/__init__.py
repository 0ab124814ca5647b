"""The real DSH against a scripted model: the demo, and the ground on which the tests stand."""
