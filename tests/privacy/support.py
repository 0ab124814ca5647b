"""Searches our files as they lie on the disk."""


def files_holding(folder, text):
    return [file for file in folder.rglob("*") if file.is_file() and text.encode() in file.read_bytes()]
