"""Print every figure beside its baseline: `python -m bench [NAME ...]`."""

import os
import pkgutil
import platform
import sys
from importlib import import_module

import bench
from bench._figures import Unavailable


def main() -> int:
    known = [
        module.name for module in pkgutil.iter_modules(bench.__path__) if not module.name.startswith("_")
    ]
    if unknown := set(sys.argv[1:]) - set(known):
        print(f"No benchmark {', '.join(unknown)}. Choose from {', '.join(known)}.", file=sys.stderr)
        return 2
    print(f"{platform.platform(terse=True)}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in sys.argv[1:] or known:
        print(f"\n{name}", flush=True)
        try:
            for figure in import_module(f"bench.{name}").run():
                print(f"  {figure}", flush=True)
        except Unavailable as reason:
            print(f"  not measured: {reason}")
    return 0


sys.exit(main())
