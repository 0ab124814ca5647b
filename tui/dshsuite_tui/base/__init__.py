"""What every view is built on: the app's services, the screen around a view, and the panes of Sessions."""
