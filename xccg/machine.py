"""The cores and the memory that this process may use."""

import contextlib
import math
import os
from pathlib import Path

_OWN_GROUP, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def cores() -> list[int]:
    """The numbers of the cores on which this process may run."""
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def multiplies_bfloat16() -> bool:
    """Whether the CPU has instructions for it. Only Linux says."""
    with contextlib.suppress(OSError):
        return not {"avx512_bf16", "amx_bf16"}.isdisjoint(Path("/proc/cpuinfo").read_text().split())
    return False


def _limit(name: str) -> float:
    """The lowest value that a container or a job scheduler has set in the files of this `name`."""
    values = [math.inf]
    with contextlib.suppress(OSError):
        group = _GROUPS / _OWN_GROUP.read_text().rpartition("::/")[2].strip()
        for folder in (group, *group.parents):
            with contextlib.suppress(OSError, ValueError):  # The value `max` is no limit.
                amount, *period = map(int, (folder / name).read_text().split())
                values += [amount / math.prod(period)] * (amount > 0)
    return min(values)


def room_for(size: float) -> int:
    """How many processes of `size` bytes can each have a core, in half of the memory."""
    with contextlib.suppress(AttributeError, ValueError):  # Windows does not say.
        installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        memory = min(installed, _limit("memory.max"), _limit("memory/memory.limit_in_bytes"))
        return max(1, int(min(len(cores()), _limit("cpu.max"), memory / 2 / size)))
    return 1
