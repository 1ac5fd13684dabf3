import io
import random

import pytest

from backnumber import StorageError
from backnumber.io.filesystem import files, streams

DATA = random.Random(0).randbytes(10_000)


@pytest.fixture
def location(storage_root, monkeypatch):
    monkeypatch.setattr(streams, "_BUFFER_BYTES", 1024)
    files.write_file(f"{storage_root}/file", DATA, f"{storage_root}/.scratch")
    return f"{storage_root}/file"


def test_open_stream_reads_and_seeks_match_file_content(location):
    with streams.open_stream(location) as stream:
        assert list(stream) == list(io.BytesIO(DATA))
        assert (stream.seek(-8, 2), stream.read(99), stream.read(1)) == (9992, DATA[-8:], b"")
        assert (stream.seek(5), stream.read(3000), stream.tell()) == (5, DATA[5:3005], 3005)
        assert stream.read() == DATA[3005:]


def test_open_stream_missing_file_raises_file_not_found(storage_root):
    with pytest.raises(FileNotFoundError):
        streams.open_stream(f"{storage_root}/absent")


def test_open_stream_file_deleted_after_open_raises_storage_error(bucket):
    files.write_file(location := f"{bucket}/file", DATA, "")
    with streams.open_stream(location) as stream:
        files.delete_file(location)
        with pytest.raises(StorageError, match=location):
            stream.read(1)
