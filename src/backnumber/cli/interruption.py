"""Ctrl-C, which must end the command promptly whatever it is waiting for."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_CLEANUP_TIMEOUT_SECONDS = 2.0
_exit_lock = threading.Lock()


@contextmanager
def handle_interrupts() -> Iterator[None]:
    """The first signal unwinds the block, which saves what has finished. Then the process ends."""
    deadline = threading.Timer(_CLEANUP_TIMEOUT_SECONDS, _exit_interrupted)
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        if not interrupted:
            interrupted = True
            deadline.start()
            raise KeyboardInterrupt

    # A service manager's stop is an interruption too. Only the main thread can take signals.
    is_main_thread = threading.current_thread() is threading.main_thread()
    previous_handlers = {
        number: signal.signal(number, interrupt)
        for number in (signal.SIGINT, signal.SIGTERM)
        if is_main_thread and signal.getsignal(number) != signal.SIG_IGN
    }
    try:
        yield
    finally:
        # Not `except KeyboardInterrupt`: a library that is loading turns it into other errors.
        if interrupted:
            _exit_interrupted()
        for number, handler in previous_handlers.items():
            signal.signal(number, handler)


def _exit_interrupted() -> None:
    _exit_lock.acquire()
    with suppress(OSError):
        os.write(2, b"backnumber: interrupted. Run the same command to resume.\n")
    os._exit(130)  # Python would wait for any thread that is retrying through an outage
