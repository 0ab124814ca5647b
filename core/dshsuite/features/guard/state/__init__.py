"""Reads a project's files and its git repository. It runs no program and trusts nothing that it reads."""
