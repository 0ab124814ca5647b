"""Print every figure beside its baseline: `python -m bench [NAME ...]`."""

import multiprocessing
import os
import pkgutil
import platform
import sys

import bench
from bench._report import report


def main() -> int:
    known = [
        module.name for module in pkgutil.iter_modules(bench.__path__) if not module.name.startswith("_")
    ]
    if unknown := set(sys.argv[1:]) - set(known):
        print(f"No benchmark {', '.join(unknown)}. Choose from {', '.join(known)}.", file=sys.stderr)
        return 2
    print(
        f"{platform.platform(terse=True)}, {os.cpu_count()} cores, Python {platform.python_version()}",
        flush=True,
    )
    for name in sys.argv[1:] or known:
        # In a process of its own, or memory that an earlier one has freed would hide its growth.
        process = multiprocessing.get_context("spawn").Process(target=report, args=(name,))
        process.start()
        process.join()
        if process.exitcode:
            return 1
    return 0


sys.exit(main())
