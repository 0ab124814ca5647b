"""The keys and the dialog with which the user steers a session and answers it."""
