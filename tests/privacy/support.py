"""Searches our files as they lie on the disk."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context


def files_holding(folder, text):
    """Reads in another process, as closing a database file here would drop this process's locks on it."""
    with ProcessPoolExecutor(1, get_context("spawn")) as reader:
        return reader.submit(_search, folder, text.encode()).result()


def _search(folder, wanted):
    return [file for file in folder.rglob("*") if file.is_file() and wanted in file.read_bytes()]
