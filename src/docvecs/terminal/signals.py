"""Ctrl-C, and the signals that a scheduler sends before it takes a machine back."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from docvecs.errors import Interrupted

_STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGUSR1") if hasattr(signal, name)]


def interrupt(number: int) -> None:
    raise Interrupted(number)


@dataclass
class _Handler:
    react: Callable[[int], None]

    def __call__(self, number: int, _: object) -> None:
        self.react(number)


def _is_taken(number: int) -> bool:
    """By another part of the program, as submitit takes SIGTERM so that a preempted job lives to be requeued."""
    handler = signal.getsignal(number)
    return callable(handler) and handler is not signal.default_int_handler and not isinstance(handler, _Handler)


def may_set_handlers() -> bool:
    return threading.current_thread() is threading.main_thread()


@contextmanager
def on_stop_signal(react: Callable[[int], None]) -> Iterator[None]:
    numbers = [number for number in _STOPS if may_set_handlers() and not _is_taken(number)]
    earlier = {number: signal.signal(number, _Handler(react)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
