"""The Sessions view: the table of sessions, and the panes below it."""
