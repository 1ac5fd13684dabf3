"""Locations: local paths and fsspec URLs, and their canonical form."""

import os
import posixpath
import re
from pathlib import Path

from backnumber.errors import InputError

PathOrUrl = str | os.PathLike[str]

# A user or password before the host (a key may hold slashes), or a query.
_CREDENTIALS = re.compile(r"://([^/]*@|[^/:]*:[^@]*@|.*\?.*=)")


def is_local(location: str) -> bool:
    return "://" not in location


def is_web(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def _reject_credentials(location: str) -> str:
    """Return `location`, or raise InputError if it has credentials: it is logged and stored."""
    if _CREDENTIALS.search(location):
        raise InputError(
            "A location holds a password or a token, which would be written to the store. "
            "Pass credentials through the environment, such as AWS_ACCESS_KEY_ID."
        )
    return location


def make_absolute(location: str) -> str:
    """Return the canonical form of `location`, under which a store records it."""
    location = _reject_credentials(location).removeprefix("file://")
    if is_local(location):
        path = _resolve_links(Path(location).expanduser()).as_posix()
        if re.search("[\ud800-\udfff]", path):
            raise InputError(f"{path!a}: its name is not UTF-8. Rename it.")
        return path
    protocol, _, path = location.partition("://")
    # A trailing slash is significant in an HTTP URL.
    path = path if is_web(location) else path.rstrip("/")
    return f"{protocol.lower().replace('s3a', 's3')}://{path}"


def _resolve_links(path: Path) -> Path:
    """Follow links, except a file's link into a content-addressed cache (DVC, git-annex).

    Such a target has another extension or lies in a hidden directory. Its name gives neither the
    format nor the date, and changes with every edit.
    """
    target, link = path.resolve(), path.parent.resolve() / path.name
    if not (link.suffix and target != link and target.is_file()):
        return target
    is_hidden = any(part[0] == "." and part not in link.parts for part in target.parts)
    return link if is_hidden or target.suffix != link.suffix else target


def is_within(location: str, directory: str) -> bool:
    """Return whether `location` is `directory` or lies below it."""
    return f"{location}/".startswith(f"{directory.rstrip('/')}/")


def get_parent(location: str) -> str:
    return location.rpartition("/")[0] or "/"


def join_location(directory: str, path: str) -> str:
    """Resolve `path`, which may be absolute or a URL, against `directory`."""
    path = path.removeprefix("file://")
    if not is_local(path):
        return _reject_credentials(path)
    if is_local(directory):
        return os.path.normpath(os.path.join(directory, path)).replace(os.sep, "/")  # noqa: PTH118 - a Path is slow
    protocol, _, base = directory.partition("://")
    return f"{protocol}://{posixpath.normpath(f'{base}/{path}')}"
