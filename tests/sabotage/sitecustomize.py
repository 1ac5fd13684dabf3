"""On PYTHONPATH, this makes decoders crash or hang on a marked file. See `faults.FaultInjector`."""

import ctypes
import os
import sys
import time
from pathlib import Path


def inject_faults(decode):
    def decode_or_fail(*arguments, **options):
        if any(isinstance(argument, bytes) and b"%sabotage" in argument for argument in arguments):
            control_directory = Path(os.environ["SABOTAGE"])
            (control_directory / f"reached-{os.getpid()}").touch()
            if (control_directory / "crash").exists():
                ctypes.string_at(0)
            if (control_directory / "uninstall").exists():
                raise ImportError("libcodec.so: cannot open shared object file")
            if (control_directory / "bug").exists():
                raise TypeError("injected for https://a.invalid/?token=SECRET")
            while (control_directory / "hang").exists():
                time.sleep(0.05)
        return decode(*arguments, **options)

    return decode_or_fail


if "backnumber.engine.cluster.isolation" in sys.orig_argv:
    import resource

    from pypdfium2 import PdfDocument

    from backnumber.layout.readers import scans

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    scans.decode_first_page = inject_faults(scans.decode_first_page)
    PdfDocument.__init__ = inject_faults(PdfDocument.__init__)
