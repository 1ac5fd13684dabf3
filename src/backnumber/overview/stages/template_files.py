"""A model's template file in the store. Training never overwrites one that was edited."""

from pathlib import Path

from backnumber.engine.run import Run
from backnumber.io.filesystem import files
from backnumber.io.filesystem.errors import build_storage_error
from backnumber.io.filesystem.locations import is_local
from backnumber.overview import checkpoints
from backnumber.overview.schemas import TEMPLATES, TRAIN_RANKER, WRITTEN_TEMPLATES, SavedTemplate
from backnumber.overview.template_file import format_template, read_template
from backnumber.store import Store, compute_digest
from backnumber.store.publication import displaced


def get_location(store: Store, model: str, is_learned: bool = False) -> str:
    return f"{store.root}/models/{model}/template{'.learned' if is_learned else ''}.toml"


def load_template(store: Store, model: str) -> SavedTemplate | None:
    file = get_location(store, model)
    if (data := _read_if_exists(file)) is None:
        return None
    return {"template": checkpoints.encode_template(read_template(file, data))}


def is_edited(store: Store, model: str) -> bool:
    data = _read_if_exists(file := get_location(store, model))
    return data is not None and not _is_generated_file(store, model, file, data)


def write_template_file(model: str, run: Run) -> None:
    store, trained = run.store, run.view.get(TRAIN_RANKER, model)
    if store.dry_run or not trained:
        return
    note = f"Learned from {trained.summary['examples']:,} example articles."
    data = format_template(checkpoints.decode_template(trained.summary["template"]), note).encode()
    has_edits = is_edited(store, model)
    run.commit(WRITTEN_TEMPLATES.assign(True, model, compute_digest(data.hex())))
    _replace_file(store, model, get_location(store, model, is_learned=has_edits), data)
    if not has_edits:
        learned_file = get_location(store, model, is_learned=True)
        if _is_generated_file(store, model, learned_file, _read_if_exists(learned_file)):
            files.delete_file(learned_file)
    run.commit(TEMPLATES.assign(load_template(store, model), model))


def _replace_file(store: Store, model: str, file: str, data: bytes) -> None:
    """Write `data` to `file`, after saving a copy of any content of the user's."""
    existing = _read_if_exists(file)
    if existing == data:
        return
    name = file.removeprefix(f"{store.root}/")
    if _is_link(file):
        displaced.warn_displaced(store.root, {name: displaced.move_entry(store.objects, name)})
    elif existing is not None and not _is_generated_file(store, model, file, existing):
        copy = displaced.save_copy(store.objects, name, existing)
        displaced.warn_displaced(store.root, {name: copy})
    files.write_file(file, data, store.objects.scratch)


def _is_generated_file(store: Store, model: str, file: str, data: bytes | None) -> bool:
    """Return whether `file` is a regular file with `data` that training wrote for `model`."""
    if data is None or _is_link(file):
        return False
    return store.manifest.get(WRITTEN_TEMPLATES, model, compute_digest(data.hex())) is not None


def _is_link(file: str) -> bool:
    return is_local(file) and Path(file).is_symlink()


def _read_if_exists(file: str) -> bytes | None:
    try:
        return files.read_file(file)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise build_storage_error(file, error) from error
