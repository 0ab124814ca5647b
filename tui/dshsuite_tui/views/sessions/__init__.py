"""The Sessions view: the table of sessions, the panes below it, and the transcript."""
