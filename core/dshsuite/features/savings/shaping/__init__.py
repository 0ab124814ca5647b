"""What a tool result becomes on its way to the model. Nothing here touches a file or a clock."""
