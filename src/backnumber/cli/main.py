"""The `backnumber` command. Each subcommand's module is imported only when it runs."""

import errno
import gc
import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack

from backnumber.cli.interruption import handle_interrupts

# These take long enough to import that Ctrl-C can arrive meanwhile.
with handle_interrupts():
    import logging
    from importlib import import_module

    from backnumber.cli.log_setup import log_to_stderr
    from backnumber.cli.parser import build_parser
    from backnumber.engine.printing import print_line
    from backnumber.errors import BacknumberError, InternalError
    from backnumber.formats.urls import redact_urls

logger = logging.getLogger(__name__)

# Failures of the machine, such as a full temporary directory. Any other OSError is unexpected.
_SYSTEM_ERRNOS = frozenset(
    {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES, errno.EPERM, errno.EIO}
    | {errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EAGAIN, errno.ESTALE}
)


def main(arguments: Sequence[str] | None = None) -> int:
    with ExitStack() as stack:
        try:
            with handle_interrupts():
                options = vars(build_parser().parse_args(arguments))
                stack.enter_context(log_to_stderr(options.pop("log_level")))
                module = import_module("backnumber.cli." + options.pop("command"))
                status = int(module.run_command(**options))
                sys.stdout.flush()
        except BrokenPipeError:
            # The reader, such as `head`, has closed the pipe; Python's last flush must not raise.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        except Exception as error:
            return _report_error(error)
    gc.freeze()  # collecting the libraries' objects on the way out takes half a second
    return status


def _report_error(error: Exception) -> int:
    """Print `error`, with its traceback if it is unexpected, and return the exit status."""
    if isinstance(error, OSError) and _is_system_failure(error):
        reported = BacknumberError(f"{error}. Fix that, then run the same command again.")
    elif isinstance(error, BacknumberError):
        reported = error
    else:
        reported = InternalError.from_exception(error)
    if not isinstance(reported, InternalError):
        logger.debug("The command failed", exc_info=error)
    print_line(redact_urls(f"backnumber: {reported}"), sys.stderr)
    return reported.exit_status


def _is_system_failure(error: OSError) -> bool:
    # tempfile reports directories that are all full or read-only as ENOENT.
    return error.errno in _SYSTEM_ERRNOS or "No usable temporary directory" in str(error)
