"""How much of the machine this process may use."""

import os


def usable_cores() -> int:
    """A cluster's scheduler may grant a few cores of a large node."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
