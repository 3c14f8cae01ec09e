"""Process-wide settings for the command line."""

import ctypes
import gc
import logging
import os
import platform
import re
import signal
import sys
from typing import Any

import jax
from absl import logging as absl_logging

from xccg.errors import InputError
from xccg.machine import cores
from xccg.workspace.compilation import keep_compiled_code

CLUSTER, PROCESS = "XCCG_CLUSTER", "XCCG_PROCESS"
_DETECTORS = {"slurm": "slurm", "tpu": "gcetpu"}
_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -4, -8
_log = logging.getLogger(__name__)


def prepare(training: bool = False) -> None:
    """Sets up a command, which may be for `training`. Call it before the first use of a device."""
    _quieten_orbax()
    _tune_malloc(training)
    gc.freeze()  # Or each full collection walks over all that JAX has imported.
    gc.set_threshold(50_000)  # Or the many small objects of parses keep starting collections.
    if os.environ.get(CLUSTER) and not jax.distributed.is_initialized():
        _join_cluster(os.environ[CLUSTER])
    keep_compiled_code()


def _quieten_orbax() -> None:
    absl_logging.get_absl_logger().setLevel(logging.ERROR)

    # After a save has failed, its other writes report to an event loop that is gone.
    def report(unraisable: Any) -> None:
        if str(unraisable.exc_value) != "Event loop is closed":
            sys.__unraisablehook__(unraisable)

    if sys.unraisablehook is sys.__unraisablehook__:
        sys.unraisablehook = report


def _tune_malloc(training: bool) -> None:
    chosen = any(name.startswith(("MALLOC_", "GLIBC_TUNABLES")) for name in os.environ)
    # Many cores would queue for a single arena.
    if chosen or platform.libc_ver()[0] != "glibc" or len(cores()) > 4:
        return
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(_M_ARENA_MAX, 1)  # With one for each thread, parsing peaks about 150 MB higher.
    if training:  # Or each update gets its buffers afresh from the kernel, a page at a time.
        mallopt(_M_MMAP_MAX, 0)
        mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


def _cluster_arguments(cluster: str) -> dict[str, Any]:
    if cluster in _DETECTORS:
        return {"cluster_detection_method": _DETECTORS[cluster]}
    address = re.fullmatch(r"([^\s/]+):([0-9]{1,5})", cluster)
    if not address or not 0 < int(address[2]) < 2**16:
        raise InputError(CLUSTER, f"expected slurm, tpu or HOST:PORT, not {cluster!r}")
    process = os.environ.get(PROCESS, "")
    place = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", process)
    if not place or int(place[1]) >= int(place[2]):
        raise InputError(PROCESS, f"expected I/N, with I from 0 to N-1, not {process!r}")
    return {
        "cluster_detection_method": "deactivate",
        "coordinator_address": cluster,
        # JAX would listen on every interface, even for a run that stays on this machine.
        "coordinator_bind_address": cluster if address[1] in _LOOPBACK else None,
        "process_id": int(place[1]),
        "num_processes": int(place[2]),
    }


def _join_cluster(cluster: str) -> None:
    arguments = _cluster_arguments(cluster)
    handler = signal.getsignal(signal.SIGTERM)
    try:
        # A process that fails alone waits this long for the others, and then ends them.
        jax.distributed.initialize(**arguments, shutdown_timeout_seconds=60)
    except (ValueError, RuntimeError) as error:
        raise InputError(CLUSTER, f"cannot join {cluster}: {error}".splitlines()[0]) from error
    signal.signal(signal.SIGTERM, handler)  # JAX has put in one of its own, which swallows it.
    if jax.process_index():
        logging.getLogger("xccg").setLevel(logging.WARNING)
    _log.info("%d processes, with %d devices in all", jax.process_count(), jax.device_count())
