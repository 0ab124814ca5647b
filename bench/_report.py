"""Prints one benchmark's figures."""

from importlib import import_module

from bench._figures import Unavailable


def report(name: str) -> None:
    print(f"\n{name}", flush=True)
    try:
        for figure in import_module(f"bench.{name}").run():
            print(f"  {figure}", flush=True)
    except Unavailable as reason:
        print(f"  not measured: {reason}", flush=True)
