"""Which sessions a DSH holds open, found without touching their locks."""

import sys
from pathlib import Path


def locked_inodes() -> set[int] | None:
    """Return the inodes that some process holds with `flock`; None where the system does not list them.

    Devices are not compared: on overlay and btrfs mounts the kernel and `stat` disagree on them.
    The kernel first waits until no lock is being changed, which takes some 20 ms.
    """
    if sys.platform != "linux":
        return None
    try:
        rows = [line.split() for line in Path("/proc/locks").read_text().splitlines()]
    except OSError:
        return None
    return {int(row[5].rpartition(":")[2]) for row in rows if row[1:4:2] == ["FLOCK", "WRITE"]}
