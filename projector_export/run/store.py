"""A run's own files: what `load` reads back. docs/run-format.md describes them."""

import hashlib
import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pyarrow as pa

from ..core.errors import InputError
from ..core.items import Items
from ..core.recipe import Recipe
from ..pca.model import PCA
from . import folder, migration
from .run import Run

DAMAGE = (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile, pa.ArrowException)

_PLAIN_FIELDS = ("format_version", "settings", "total_rows", "id_column", "class_column", "scores", "measures")
_PLAIN_PCA_FIELDS = ("total_squares", "n_samples", "metric")
_PCA_ARRAYS = ("mean", "components", "singular_values", "scale")


def save(run: Run, sheets: dict[str, bytes], version: Path) -> str:
    """Fill the empty folder `version`, and return the name that its content gives it."""
    for name, content in sheets.items():
        (version / name).write_bytes(content)
    # The labels have a file of their own, which the steps of a series can share.
    labels = [f"labels/{name}" for name in run.items.names("labels")]
    _write_items(Items(run.items.table.drop_columns(labels)), version / folder.ITEMS)
    _write_items(Items(run.items.table.select(labels)), version / folder.LABELS)
    if run.reference is not None:
        _write_items(run.reference, version / folder.REFERENCE)
    basis = {name: getattr(run.pca, name) for name in _PCA_ARRAYS}
    np.savez(version / folder.BASIS, **{name: array for name, array in basis.items() if array is not None})
    manifest = {
        **{name: getattr(run, name) for name in _PLAIN_FIELDS},
        "pca": {name: getattr(run.pca, name) for name in _PLAIN_PCA_FIELDS},
        "sprite": run.sprite and asdict(run.sprite),
        "recipe": asdict(run.pca.recipe),
        "dropped_rows": run.dropped_rows.tolist(),
    }
    (version / folder.MANIFEST).write_bytes(json.dumps(manifest, indent=2, default=np.generic.item).encode())
    whole = hashlib.sha256()
    for path in sorted(version.iterdir()):
        with path.open("rb") as stream:
            whole.update(hashlib.file_digest(stream, "sha256").digest())
    return f"data-{whole.hexdigest()[:12]}"


def load(path: str | os.PathLike[str]) -> Run:
    """Open the run in the folder LOGDIR/NAME."""
    path = Path(path).expanduser()
    while version := folder.current_version(path):
        try:
            return _read(path, version)
        except InputError:
            raise
        except DAMAGE as error:
            if folder.current_version(path) == version:  # Otherwise it was replaced while we read.
                raise folder.damaged_error(path, error) from error
    if (path / folder.EVENTS).exists():
        raise folder.damaged_error(path, f"its file {folder.STATE} names none of its data")
    inside = [str(child) for child in sorted(path.glob("*")) if folder.current_version(child)]
    remedy = f"Did you mean {' or '.join(inside[:5])}?" if inside else "Give the folder LOGDIR/NAME of an export."
    raise InputError(f"{path} {'is not a run' if path.exists() else 'does not exist'}. {remedy}")


def as_run(run: Run | str | os.PathLike[str]) -> Run:
    return run if isinstance(run, Run) else load(run)


def read_manifest(path: Path, version: str) -> dict[str, Any]:
    manifest = json.loads((path / version / folder.MANIFEST).read_bytes())
    if manifest["format_version"] > folder.FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {manifest['format_version']}, and this release reads up to "
            f"{folder.FORMAT_VERSION}. Upgrade projector-export."
        )
    return manifest


def _read(path: Path, version: str) -> Run:
    manifest = read_manifest(path, version)
    with np.load(path / version / folder.BASIS, allow_pickle=False) as archive:
        basis: dict[str, Any] = dict(archive)
    if manifest["format_version"] == 1:
        manifest, items = migration.from_format_1(path / version, manifest, basis["mean"])
    else:
        items = _read_items(path / version / folder.ITEMS).joined(_read_items(path / version / folder.LABELS))
    known_map = manifest["measures"].get("reference")
    sprite = manifest["sprite"] and folder.Sprite(**manifest["sprite"])
    for sheet in filter(None, [manifest["sprite"], known_map and known_map["sprite"]]):
        if sheet["file"] not in folder.SPRITES.values():
            raise ValueError(f"it names the sprite {sheet['file']!r}")
    shape = manifest["recipe"]["image_shape"]
    return Run(
        path=path,
        version=version,
        items=items,
        reference=_read_items(path / version / folder.REFERENCE) if known_map else None,
        dropped_rows=np.array(manifest["dropped_rows"], np.intp),
        pca=PCA(
            **basis, **manifest["pca"], recipe=Recipe(**manifest["recipe"] | {"image_shape": shape and tuple(shape)})
        ),
        sprite=sprite,
        **{name: manifest[name] for name in _PLAIN_FIELDS},
    )


def _write_items(items: Items, path: Path) -> None:
    with path.open("wb") as file, pa.ipc.new_file(file, items.table.schema) as writer:
        writer.write_table(items.table)


def _read_items(path: Path) -> Items:
    # Read, not mapped: a mapped file that is later cut short would kill TensorBoard.
    table = pa.ipc.open_file(pa.py_buffer(np.fromfile(path, np.uint8))).read_all()
    table.validate(full=True)
    return Items(table)
