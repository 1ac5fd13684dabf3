import logging
import os
import signal
import threading
import time
from pathlib import Path

import pytest

from backnumber.engine.cluster.isolation import DecoderError, run_in_subprocess
from backnumber.errors import InternalError


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ((signal.raise_signal, signal.SIGSEGV), "crashes the decoder"),
        ((time.sleep, 100), "took over 1 seconds"),
        ((bytes, 1 << 60), "ran out of memory"),
    ],
)
def test_run_in_subprocess_decoder_failure_raises_and_next_call_succeeds(call, cause):
    with pytest.raises(DecoderError, match=cause):
        run_in_subprocess(1, *call)
    assert run_in_subprocess(10, len, bytes(3 << 20)) == 3 << 20


def test_run_in_subprocess_killed_idle_process_is_restarted():
    os.kill(run_in_subprocess(10, os.getpid), signal.SIGKILL)
    assert run_in_subprocess(10, Path.cwd) == Path.cwd()


def test_run_in_subprocess_write_to_stdout_keeps_result_intact():
    assert run_in_subprocess(10, os.write, 1, b"warning\n") == 8


@pytest.mark.parametrize("call", [(len, 7), (threading.Lock,)], ids=["call", "pickling"])
def test_run_in_subprocess_unexpected_exception_raises_internal_error_with_traceback(call):
    with pytest.raises(InternalError, match=r"(?s)TypeError while reading a\.jpg.*Traceback"):
        run_in_subprocess(10, *call, path="a.jpg")
    assert run_in_subprocess(10, len, "ab") == 2


def test_run_in_subprocess_log_records_reach_caller_at_its_level(caplog):
    log = logging.getLogger("backnumber.decoder").log
    with caplog.at_level(logging.INFO, "backnumber"):
        run_in_subprocess(10, log, logging.DEBUG, "hidden")
        run_in_subprocess(10, log, logging.INFO, "got %s", "http://a.invalid/?token=SECRET")
    assert caplog.record_tuples == [("backnumber.decoder", logging.INFO, "got http://a.invalid/")]
