"""Converts the exceptions that parsing libraries raise for a corrupt table."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa
from python_calamine import CalamineError

_LIBRARY_ERRORS = (
    *(OSError, EOFError, ValueError, OverflowError, RuntimeError),
    *(zlib.error, zipfile.BadZipFile, pa.ArrowException, CalamineError),
)


class CorruptTableError(Exception):
    """Ends the reading of a file, whereas an InputError may reject only a row or a sheet."""


class TableEncodingError(CorruptTableError):
    pass


@contextmanager
def convert_library_errors() -> Iterator[None]:
    """Wrap library calls only: in our own code, a ValueError or RuntimeError is a bug."""
    try:
        yield
    except UnicodeError as error:
        raise TableEncodingError from error
    except _LIBRARY_ERRORS as error:
        raise CorruptTableError(str(error)) from error
