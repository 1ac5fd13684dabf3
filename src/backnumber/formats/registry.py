"""The readers of one kind of record, by file extension."""

from collections.abc import Iterable

from backnumber.formats.rejections import RejectedRecord


class ReaderRegistry[Reader]:
    """Selects a reader by the longest matching extension, in any letter case. It has no default."""

    def __init__(self, *formats: tuple[Iterable[str], Reader]) -> None:
        """Each of `formats` pairs lower-case extensions, with their dots, with their reader."""
        self._readers: dict[str, Reader] = {}
        for extensions, reader in formats:
            for extension in extensions:
                if extension in self._readers:
                    raise ValueError(f"Two readers are registered for the extension {extension}")
                self._readers[extension] = reader
        self.extensions = tuple(self._readers)

    def find_reader(self, path: str) -> Reader | None:
        name = path.lower()
        extension = max(filter(name.endswith, self.extensions), key=len, default="")
        return self._readers.get(extension)

    def reject_extension(self, noun: str) -> RejectedRecord:
        """Build the rejection of a file that has no reader. `noun` is, say, "a table"."""
        return RejectedRecord(f"its ending is not {noun}'s; use one of {' '.join(self.extensions)}")
