"""The worker processes of `xccg parse --jobs`, which each open the model for themselves."""

import collections
import contextlib
import functools
import logging
import logging.handlers
import multiprocessing
import os
import pickle
import queue
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from typing import Any, Generic, TypeVar

from xccg import machine
from xccg.errors import XccgError
from xccg.workspace import runtime

S = TypeVar("S")
T = TypeVar("T")
_THREADS = 2
_REMEMBERED = 100
_DIED = "a worker process was killed, perhaps for want of memory; try fewer --jobs"
_state: Callable[[], Any]
_records = queue.SimpleQueue[logging.LogRecord]()


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _start(state: bytes, started: Any, count: int, level: int) -> None:
    """Sets up one of `count` workers. The number `started` tells it which cores are its own."""
    global _state
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    with started.get_lock():
        place, started.value = started.value, started.value + 1
    if hasattr(os, "sched_setaffinity"):  # XLA starts a thread for each core that it may use.
        cores = machine.cores()
        os.sched_setaffinity(0, cores[place % len(cores) :: count])
    os.environ.pop(runtime.CLUSTER, None)
    runtime.prepare()
    log = logging.getLogger("xccg")
    log.handlers, log.propagate = [logging.handlers.QueueHandler(_records)], False
    log.setLevel(level)
    _state = functools.cache(functools.partial(pickle.loads, state))


def _run(task: Callable[..., T], *arguments: Any) -> tuple[T, list[logging.LogRecord]]:
    """In a worker: the result of a `task`, and the messages that it logged."""
    return task(_state(), *arguments), [_records.get() for _ in range(_records.qsize())]


def _nothing(_: object) -> None:
    """A task that ends as soon as its worker has opened the model."""


class Workers(Generic[S]):
    """Runs tasks in other processes. Until those are ready, threads of this process run them.

    Args:
        state: The first argument of every task. Each process unpickles it once.
        count: The number of processes.
        patience: They start only when this process has worked for so many seconds, so that a short
            run goes without them. With 0, the first task waits for them.
    """

    def __init__(self, state: S, count: int, patience: float) -> None:
        self.state, self._count, self._patience = state, count, patience
        self._due = time.process_time() + patience
        self._threads = ThreadPoolExecutor(_THREADS, "xccg")
        self._processes: ProcessPoolExecutor | None = None
        self._first: list[Future[Any]] = []
        self._said = collections.deque[str](maxlen=_REMEMBERED)

    @property
    def ahead(self) -> int:
        """How many tasks should wait or run at once."""
        return 2 * self._count if self._are_ready() else _THREADS

    def _are_ready(self) -> bool:
        return bool(self._first) and (not self._patience or any(f.done() for f in self._first))

    def submit(self, task: Callable[..., T], *arguments: Any) -> Callable[[], T]:
        """Begins `task(state, *arguments)`, and returns a function that waits for its result."""
        if not self._processes and time.process_time() >= self._due:
            spawn, level = multiprocessing.get_context("spawn"), logging.getLogger("xccg").level
            setting = pickle.dumps(self.state), spawn.Value("i"), self._count, level
            self._processes = ProcessPoolExecutor(self._count, spawn, _start, setting)
            self._first = [self._processes.submit(_run, _nothing) for _ in range(self._count)]
        if self._processes and self._are_ready():
            return functools.partial(self._result, self._processes.submit(_run, task, *arguments))
        return self._threads.submit(task, self.state, *arguments).result

    def _result(self, future: Future[tuple[T, list[logging.LogRecord]]]) -> T:
        result, records = future.result()
        for record in records:
            if record.msg not in self._said:  # What one process says once, each worker would say.
                logging.getLogger(record.name).handle(record)
                self._said.append(record.msg)
        return result

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """On leaving it, however that happens, no process is left."""
        others = multiprocessing.active_children()
        try:
            yield
        except BrokenExecutor:
            raise XccgError(_DIED) from None
        finally:
            self._threads.shutdown(wait=False, cancel_futures=True)
            if self._processes:
                for process in set(multiprocessing.active_children()).difference(others):
                    process.kill()
                self._processes.shutdown()
                self._processes = None
