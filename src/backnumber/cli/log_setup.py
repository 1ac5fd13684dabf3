"""Logging to standard error, for `--log-level`."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from backnumber.engine.cluster.log_forwarding import is_package_logger
from backnumber.engine.printing import print_line
from backnumber.formats.urls import redact_urls

LOG_LEVELS = ("debug", "info", "warning", "error", "critical")
DEFAULT_LOG_LEVEL = "warning"
_FORMAT = "%(asctime)s %(levelname)s %(name)s[%(process)d]: %(message)s"
_SHORT_FORMAT = "backnumber: %(message)s"


class _TerminalHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        try:
            print_line(redact_urls(self.format(record)), sys.stderr)
        except OSError, TypeError, ValueError:  # a closed stream, or a malformed format string
            self.handleError(record)


@contextmanager
def log_to_stderr(level_name: str) -> Iterator[None]:
    """Print our records from `level_name` up, and at "debug" also the warnings of libraries.

    Below WARNING, botocore and httpx log request headers and signed URLs. From WARNING up, Dask
    and Tornado log a lost connection as several tracebacks, which we report in one line.
    """
    level = logging.getLevelNamesMapping()[level_name.upper()]

    def is_printed(record: logging.LogRecord) -> bool:
        if is_package_logger(record.name):
            return True
        return level == logging.DEBUG and record.levelno >= logging.WARNING

    handler = _TerminalHandler()
    handler.setFormatter(logging.Formatter(_FORMAT if level < logging.WARNING else _SHORT_FORMAT))
    handler.addFilter(is_printed)
    logger = logging.getLogger("backnumber")
    previous_level = logger.level
    logger.setLevel(level)
    # On the root logger, it also stops Dask and Tornado from installing handlers of their own.
    logging.root.addHandler(handler)
    try:
        yield
    finally:
        logger.setLevel(previous_level)
        # The handler stays for records that libraries emit while the interpreter shuts down.
        handler.setLevel(logging.CRITICAL + 1)
