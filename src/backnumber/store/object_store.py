"""Immutable objects, named by their content and size."""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from backnumber.errors import CorruptObjectError
from backnumber.io.filesystem import files
from backnumber.io.filesystem.directory_walk import STORE_MARKER_NAME
from backnumber.io.filesystem.errors import build_storage_error
from backnumber.io.filesystem.listing import get_fingerprints

Reader = Callable[[str], bytes]

_REFERENCE = re.compile(r"objects/([0-9a-f]{2})/\1[0-9a-f]{30}-[0-9]+\.\w+")


def compute_digest(*values: object, encode: Callable[[Any], object] = str) -> str:
    """Return a stable hash of JSON values. `encode` converts those of any other type."""
    return _hash_bytes(json.dumps(values, sort_keys=True, default=encode).encode())


def encode_parquet(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    columns = [field.name for field in table.schema if field.type != pa.binary()]
    pq.write_table(
        table, sink, compression="zstd", use_dictionary=columns, write_statistics=columns
    )
    return bytes(sink.getvalue())


def _hash_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


@dataclass(frozen=True)
class ObjectStore:
    """A store's objects. This is all that a worker needs to read and write them."""

    root: str

    @property
    def scratch(self) -> str:
        return f"{self.root}/scratch"

    def put(self, data: bytes, suffix: str, durable: bool = True) -> str:
        """Store `data` and return its reference, a path relative to `root`."""
        name = _hash_bytes(data)
        reference = f"objects/{name[:2]}/{name}-{len(data)}.{suffix}"
        self._write(reference, data, durable)
        return reference

    def get(self, reference: str, read: Reader = files.read_file) -> bytes:
        location = f"{self.root}/{reference}"
        try:
            data = read(location)
        except FileNotFoundError:
            data = b""
            # If the marker is missing too, the store is unreachable and the object is not corrupt.
            if not get_fingerprints([marker := f"{self.root}/{STORE_MARKER_NAME}"])[marker]:
                cause = FileNotFoundError("The store is gone")
                raise build_storage_error(self.root, cause) from None
        except OSError as error:
            raise build_storage_error(location, error) from error
        if not self.matches(reference, data):
            raise CorruptObjectError(self.root, reference)
        return data

    def put_table(self, table: pa.Table) -> str:
        return self.put(encode_parquet(table), "parquet")

    def get_table(
        self, reference: str, columns: list[str] | None = None, read: Reader = files.read_file
    ) -> pa.Table:
        file = pq.ParquetFile(pa.BufferReader(self.get(reference, read)))
        return file.read(columns, use_threads=False)

    @staticmethod
    def is_reference(name: str) -> bool:
        """Return whether `name`, a path in the store, has the form that `put` gives it."""
        return _REFERENCE.fullmatch(name) is not None

    @staticmethod
    def get_size(reference: str) -> int:
        return int(reference.partition("-")[2].partition(".")[0])

    @staticmethod
    def matches(reference: str, data: bytes) -> bool:
        return _hash_bytes(data) in reference

    def _write(self, reference: str, data: bytes, durable: bool) -> None:
        files.write_file(f"{self.root}/{reference}", data, self.scratch, durable)


class InMemoryObjectStore(ObjectStore):
    """Objects for a dry run: new ones stay in memory."""

    _unsaved: dict[str, bytes]

    def __init__(self, root: str) -> None:
        super().__init__(root)
        self._unsaved = {}

    def get(self, reference: str, read: Reader = files.read_file) -> bytes:
        return self._unsaved.get(reference) or super().get(reference, read)

    def _write(self, reference: str, data: bytes, durable: bool) -> None:
        self._unsaved[reference] = data
