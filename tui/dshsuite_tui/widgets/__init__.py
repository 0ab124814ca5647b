"""Generic widgets and dialogs. None of them knows the app or a view."""
