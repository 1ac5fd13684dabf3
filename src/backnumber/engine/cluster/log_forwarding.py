"""Log records of workers and decoder processes, returned to the caller with each result."""

import logging
import os
import uuid
from collections import deque
from collections.abc import Iterable
from logging.handlers import QueueHandler
from typing import NamedTuple

from backnumber.formats.urls import redact_urls

_PACKAGE = "backnumber"
_MAX_BUFFERED_RECORDS = 10_000
_INSTANCE_ID = uuid.uuid4().hex


class LogRequest(NamedTuple):
    """The lowest level that a calling process logs, and that process's identity."""

    level: int
    process: tuple[str, int]


class _BufferHandler(QueueHandler):
    """`QueueHandler.prepare` renders arguments and tracebacks, so that a record can be pickled."""

    def __init__(self) -> None:
        self.records: deque[logging.LogRecord] = deque(maxlen=_MAX_BUFFERED_RECORDS)
        logging.Handler.__init__(self)

    def enqueue(self, record: logging.LogRecord) -> None:
        record.msg = record.message = redact_urls(record.msg)
        self.records.append(record)


_buffer = _BufferHandler()


def build_log_request() -> LogRequest:
    names = [name for name in list(logging.root.manager.loggerDict) if is_package_logger(name)]
    level = min(logging.getLogger(name).getEffectiveLevel() for name in [_PACKAGE, *names])
    return LogRequest(max(level, logging.DEBUG), (_INSTANCE_ID, os.getpid()))


def is_package_logger(name: str) -> bool:
    return name.partition(".")[0] == _PACKAGE


def capture_logs(request: LogRequest) -> None:
    """Buffer this process's records for `drain_logs`, unless it is the calling process itself."""
    if request.process != (_INSTANCE_ID, os.getpid()):
        logger = logging.getLogger(_PACKAGE)
        logger.addHandler(_buffer)
        if logger.level != request.level:
            logger.setLevel(request.level)


def drain_logs() -> list[logging.LogRecord]:
    _buffer.acquire()
    try:
        records = list(_buffer.records)
        _buffer.records.clear()
    finally:
        _buffer.release()
    return records


def replay_logs(records: Iterable[logging.LogRecord]) -> None:
    for record in records:
        if (logger := logging.getLogger(record.name)).isEnabledFor(record.levelno):
            logger.handle(record)
