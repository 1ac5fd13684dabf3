"""Runs a source reader in a subprocess, where a corrupt file cannot crash or hang the worker."""

import io
from typing import BinaryIO

from backnumber.engine.cluster.isolation import DecoderError, run_in_subprocess
from backnumber.formats.rejections import RejectedRecord
from backnumber.overview.readers.records import Source
from backnumber.overview.readers.sources import MAX_DOCUMENT_BYTES, SourceReader


def read_in_subprocess(
    reader: SourceReader, path: str, stream: BinaryIO, file_id: str, timeout: float
) -> list[Source | RejectedRecord]:
    data = stream.read(MAX_DOCUMENT_BYTES + 1)
    try:
        return run_in_subprocess(timeout, _read_all, reader, path, data, file_id, path=path)
    except DecoderError as error:
        return [RejectedRecord(str(error))]


def _read_all(
    reader: SourceReader, path: str, data: bytes, file_id: str
) -> list[Source | RejectedRecord]:
    return list(reader(path, io.BytesIO(data), file_id))
