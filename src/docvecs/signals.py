"""Ctrl-C and SIGTERM, which a scheduler sends before it takes a machine back."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from docvecs.errors import Interrupted


def interrupt(number: int) -> None:
    raise Interrupted(number)


@contextmanager
def on_stop_signal(react: Callable[[int], None]) -> Iterator[None]:
    in_main_thread = threading.current_thread() is threading.main_thread()  # no other may set a handler
    numbers = [signal.SIGINT, signal.SIGTERM] if in_main_thread else []
    earlier = {number: signal.signal(number, lambda number, _: react(number)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
