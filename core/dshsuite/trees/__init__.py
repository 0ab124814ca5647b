"""The files of a project: reading, storing, comparing and replacing them without running a program."""
