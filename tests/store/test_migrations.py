"""The migration to format 2, on the store that commit 0eb0fb1 wrote."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

from backnumber import StorageError
from backnumber.align.result import describe_waiting_days
from backnumber.align.schemas import GATHER_DAYS
from backnumber.io.filesystem import files
from backnumber.store import ManifestEntry, Setting, StageRef, Store
from backnumber.store.inspection import collect_references
from backnumber.store.manifest import Manifest
from backnumber.store.migrations import build_migration

ARCHIVE_PATH = Path(__file__).parents[1] / "compatibility/0eb0fb1.tar.xz"
NOTE = Setting("test.note")


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    directory = tmp_path_factory.mktemp("original")
    with tarfile.open(ARCHIVE_PATH) as archive:
        archive.extractall(directory, filter="data")
    return directory / "store"


@pytest.fixture
def root(original, tmp_path):
    return shutil.copytree(original, tmp_path / "store")


@pytest.fixture(scope="module")
def expected(original):
    """The manifest after the migration and one commit."""
    return {**Store(str(original)).manifest.get_snapshot(), **NOTE.assign("new")}


def save_note(store, note="new"):
    store.commit(lambda _: NOTE.assign(note))


def read_snapshot(root):
    return Store(str(root)).manifest.get_snapshot()


def read_format(root):
    return json.loads((root / "backnumber.json").read_text())["format"]


def test_open_format_1_renames_every_section_and_writes_nothing(root):
    paths = set(root.rglob("*"))
    snapshot = read_snapshot(root)
    assert {section.job for section, _ in snapshot} == {"layout", "align", "overview", "site"}
    assert all("." in section.name for section, _ in snapshot)
    assert (read_format(root), set(root.rglob("*"))) == (1, paths)


def test_first_commit_migrates_and_keeps_every_referenced_object(root, expected):
    store = Store(str(root))
    before = collect_references(store.iterate_entries_since(store.manifest.version))
    save_note(store)
    assert (read_format(root), read_snapshot(root)) == (2, expected)
    assert collect_references(store.iterate_entries_since(store.manifest.version)) == before


@pytest.mark.parametrize("successful_writes", [0, 1])
def test_migration_interrupted_at_any_commit_resumes(
    root, expected, monkeypatch, successful_writes
):
    create_file, remaining = files.create_file, iter(range(successful_writes))

    def create_or_fail(*arguments):
        if next(remaining, None) is None:
            raise StorageError("power cut")
        return create_file(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(files, "create_file", create_or_fail)
        with pytest.raises(StorageError):
            save_note(Store(str(root)))
    assert {**read_snapshot(root), **NOTE.assign("new")} == expected
    save_note(Store(str(root)))
    assert (read_format(root), read_snapshot(root)) == (2, expected)


def test_migration_after_lost_race_keeps_the_winners_later_changes(root, expected):
    winner, loser = Store(str(root)), Store(str(root))
    removed_key = next(iter(winner.manifest.get_entries()))
    winner.commit(lambda _: {removed_key: None})
    save_note(loser)
    assert read_snapshot(root) == {key: expected[key] for key in expected.keys() - {removed_key}}


def test_refresh_in_dry_run_after_concurrent_migration_keeps_simulated_changes(root):
    store = Store(str(root), dry_run=True)
    save_note(store, "simulated")
    Store(str(root)).commit(lambda _: NOTE.assign("stored", "other"))
    store.refresh()
    assert store.manifest.get(NOTE) == "simulated"


def test_migration_commit_when_lost_is_restored_from_the_next(root, expected):
    save_note(Store(str(root)))
    sorted(root.glob("manifests/*"))[-2].unlink()
    assert read_snapshot(root) == expected


def test_migration_leaves_no_gathered_day_stale(root):
    manifest = Store(str(root)).manifest
    assert manifest.get_all(GATHER_DAYS)
    assert list(describe_waiting_days(manifest)) == []


def test_build_migration_converts_single_valued_settings():
    manifest = Manifest()
    manifest.apply(
        {
            (StageRef("align"), ("dates",)): ManifestEntry("", {}, {"time_zone": None}),
            (StageRef("align"), ("pending",)): ManifestEntry(
                "", {}, {"sources": [["papers", "a"]]}
            ),
            (StageRef("align"), ("correction order",)): ManifestEntry("k", {}, {"groups": []}),
            (StageRef("store"), ("ctime cutoff",)): ManifestEntry("0", {}, {}),
        }
    )
    manifest.apply(build_migration(manifest))
    assert manifest.get_snapshot() == {
        (Setting("align.date_options"), ()): {"time_zone": None},
        (Setting("align.pending_sources"), ()): {"sources": [["papers", "a"]]},
        (Setting("align.correction_order"), ()): {"key": "k", "groups": []},
        (Setting("store.ctime_cutoff"), ()): 0,
    }
