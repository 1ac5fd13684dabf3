"""Decoding in a subprocess, so that a crash or a hang fails only one file.

Process pools such as pebble's and loky's time out by the wall clock, so suspending a run (Ctrl-Z)
would mark the file in progress unreadable. They also add 7 to 18% to the time of a scan.
"""

import ctypes
import logging
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any, NamedTuple

from backnumber.engine.cluster import log_forwarding
from backnumber.engine.cluster.log_forwarding import LogRequest, drain_logs, replay_logs
from backnumber.errors import BacknumberError, InternalError

logger = logging.getLogger(__spec__.name)  # __name__ is "__main__" in the subprocess

_START_TIMEOUT_SECONDS = 120.0
_TICK_SECONDS = 0.1
_PIPE_BYTES = 1 << 20
_PR_SET_PDEATHSIG = 1
_local = threading.local()


class DecoderError(Exception):
    """The message is stored as the file's reason."""

    def __init__(self, cause: str, hint: str) -> None:
        super().__init__(f"{cause}; {hint}")
        self.cause = cause


def run_in_subprocess[Result](
    timeout: float, decode: Callable[..., Result], *arguments: Any, path: str = ""
) -> Result:
    """Call `decode(*arguments)` in a subprocess. `path` names its input in logs and errors.

    Raises DecoderError after `timeout` seconds, on MemoryError, or if a new process crashes too.
    `decode` must handle corrupt input itself: any other exception becomes an InternalError.
    """
    request = _Request(decode, arguments, path, log_forwarding.build_log_request())
    for is_last_attempt in (False, True):
        child = _local.child = getattr(_local, "child", None) or _DecoderProcess()
        has_started, countdown = False, _Countdown(_START_TIMEOUT_SECONDS)
        try:
            child.call_with_timeout(countdown, partial(child.send, request))
            has_started, countdown = True, _Countdown(timeout)
            result, error, log_records = child.call_with_timeout(countdown, child.receive)
        except OSError, EOFError, pickle.UnpicklingError:
            _local.child, status = None, child.terminate()
            if has_started and countdown.seconds <= 0:
                raise DecoderError(
                    f"decoding took over {timeout:g} seconds",
                    "replace the file, or raise --decode-seconds and add --retry-unreadable",
                ) from None
            logger.info("The decoder process for %s exited with status %d", path, status)
            if is_last_attempt and has_started:
                raise DecoderError(
                    f"it crashes the decoder (status {status})", "replace or convert the file"
                ) from None
        else:
            replay_logs(log_records)
            if isinstance(error, MemoryError):
                raise DecoderError(
                    "decoding ran out of memory",
                    "replace the file if it is corrupt, or free memory and add --retry-unreadable",
                )
            if error:
                raise error
            return result  # type: ignore[no-any-return]
    raise _build_start_error(f"status {status}")


class _Request(NamedTuple):
    decode: Callable[..., Any]
    arguments: tuple[Any, ...]
    path: str
    logging: LogRequest


def _build_start_error(cause: object) -> BacknumberError:
    message = f"The decoder process does not start ({cause})."
    return BacknumberError(f"{message} Check the memory and the installation.")


class LazyFileContent:
    """An argument that is unpickled as the bytes of `path`, or as None if it cannot be read.

    The subprocess reads the file before the timeout starts, and the data bypasses the pipe.
    """

    def __init__(self, path: str) -> None:
        self._path = path

    def __reduce__(self) -> tuple[Any, ...]:
        return _read_or_none, (self._path,)


def _read_or_none(path: str) -> bytes | None:
    with suppress(OSError):
        return Path(path).read_bytes()
    return None


@dataclass
class _Countdown:
    seconds: float


class _DecoderProcess:
    def __init__(self) -> None:
        command = [sys.executable, "-P", "-m", __name__]
        try:
            self._process: Any = Popen(command, stdin=PIPE, stdout=PIPE, pipesize=_PIPE_BYTES)
        except OSError as error:  # callers would take an OSError for an unreadable input
            raise _build_start_error(error) from error
        self._countdown: _Countdown | None = None
        threading.Thread(target=self._run_watchdog, daemon=True).start()

    def send(self, request: _Request) -> None:
        pickle.dump(tuple(request), self._process.stdin, pickle.HIGHEST_PROTOCOL)
        self._process.stdin.flush()
        self.receive()  # the acknowledgement, sent once the request is unpickled

    def receive(self) -> Any:
        return pickle.load(self._process.stdout)

    def call_with_timeout(self, countdown: _Countdown, call: Callable[[], Any]) -> Any:
        self._countdown = countdown
        try:
            return call()
        finally:
            self._countdown = None

    def _run_watchdog(self) -> None:
        """Count the timeout in ticks, so that a suspension of the whole run uses only one tick."""
        while self._process.returncode is None:
            countdown = self._countdown
            time.sleep(_TICK_SECONDS)
            if countdown and countdown is self._countdown:
                countdown.seconds -= _TICK_SECONDS
                if countdown.seconds <= 0:
                    self._process.kill()

    def terminate(self) -> int:
        self._process.kill()
        with suppress(OSError), self._process:
            pass
        return int(self._process.wait())


def _serve_requests() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    responses = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library that prints must not corrupt the responses

    def send_response(data: bytes) -> None:
        responses.write(data)
        responses.flush()

    # Closing flushes, which fails too once the parent has gone.
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), responses:
        while True:
            request = _Request(*pickle.load(sys.stdin.buffer))
            send_response(pickle.dumps(None))
            send_response(_handle_request(request))


def _handle_request(request: _Request) -> bytes:
    """Return the pickled result, error and log records. Tracebacks travel as text."""
    log_forwarding.capture_logs(request.logging)
    failure: Exception
    try:
        result = request.decode(*request.arguments)
        return pickle.dumps((result, None, drain_logs()), pickle.HIGHEST_PROTOCOL)
    except BacknumberError as error:
        failure = error
    except MemoryError:
        failure = MemoryError()
    except ImportError as error:
        logger.debug("A decoder failed to load", exc_info=True)
        failure = BacknumberError(f"A decoder does not load ({error}). Check the installation.")
    except Exception as error:
        failure = InternalError.from_exception(error, request.path)
    return pickle.dumps((None, failure, drain_logs()))


if __name__ == "__main__":
    _serve_requests()
