"""What a tool result becomes on its way to the model."""
