"""The time after which a source file's ctime is part of its fingerprint.

A store can hold fingerprints without ctimes. Ignoring the ctimes from before its last such
listing keeps those fingerprints valid, so that no unchanged scan or recording is decoded again.
"""

from datetime import datetime

from backnumber.store.manifest import Setting
from backnumber.store.run_records import list_recent_runs
from backnumber.store.store import Store

_CUTOFF = Setting[int]("store.ctime_cutoff")
# The runs that listed files without ctimes.
_LISTING_JOBS = ("layout", "align", "overview train", "overview write")


def find_ctime_cutoff(store: Store) -> int:
    """Return the cutoff in nanoseconds. Call it before the current run's record is saved."""
    if (cutoff := store.manifest.get(_CUTOFF)) is not None:
        return cutoff
    records = (record for record in list_recent_runs(store) if record.job in _LISTING_JOBS)
    latest = max((record.started for record in records), default=None)
    return int(datetime.fromisoformat(latest).timestamp() * 1e9) if latest else 0


def save_ctime_cutoff(store: Store, cutoff: int) -> None:
    """Save `cutoff`, unless the store has one."""
    store.commit(lambda manifest: _CUTOFF.assign(cutoff) if manifest.get(_CUTOFF) is None else {})
