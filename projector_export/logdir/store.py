"""A run's own files: what `load` reads back. docs/run-format.md describes them."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from ..analysis.graph import Graph
from ..dataset import Columns
from ..errors import InputError
from ..pca.model import PCA
from ..vectors import Array
from . import folder
from .run import Run, Sprite

_PLAIN_FIELDS = ("settings", "total_rows", "class_column", "scores", "true_label_agreement")
_PLAIN_PCA_FIELDS = ("total_squares", "n_samples", "metric")
_PCA_ARRAYS = ("mean", "components", "singular_values", "scale")
_GROUPS = ("labels", "layouts", "point_scores")


def save(run: Run, version: Path) -> None:
    arrays: dict[str, Any] = {
        "rows": run.rows,
        "dropped_rows": run.dropped_rows,
        "pca_scores": run.pca_scores,
    }
    if run.graph:
        arrays |= {"neighbor_indices": run.graph.indices, "neighbor_distances": run.graph.distances}
    # Users' names stay out of the archive's keys, and text goes to JSON, since NumPy would pickle it.
    arrays |= {f"{group}_{i}": column for group in _GROUPS for i, column in enumerate(getattr(run, group).values())}
    text = {key: arrays.pop(key).tolist() for key in list(arrays) if arrays[key].dtype == object}
    np.savez(version / folder.POINTS, **arrays)
    _write_json(version / folder.TEXT, {**text, "feature_names": run.pca.feature_names})
    basis = {name: getattr(run.pca, name) for name in _PCA_ARRAYS}
    np.savez(version / folder.BASIS, **{name: array for name, array in basis.items() if array is not None})
    manifest = {
        "format_version": folder.FORMAT_VERSION,
        **{name: getattr(run, name) for name in _PLAIN_FIELDS},
        **{group: list(getattr(run, group)) for group in _GROUPS},
        "pca": {name: getattr(run.pca, name) for name in _PLAIN_PCA_FIELDS},
        "image_shape": run.image_shape,
        "sprite": run.sprite and asdict(run.sprite),
    }
    _write_json(version / folder.MANIFEST, manifest, indent=2)


def load(path: str | os.PathLike[str]) -> Run:
    """Open the run in the folder LOGDIR/NAME."""
    path = Path(path).expanduser()
    while version := folder.current_version(path):
        try:
            return _read(path, version)
        except InputError:
            raise
        except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
            if folder.current_version(path) == version:  # Otherwise it was replaced while we read.
                raise InputError(f"The run {path} is damaged ({error}). Export it again.") from error
    inside = [str(child) for child in sorted(path.glob("*")) if folder.current_version(child)]
    remedy = f"Did you mean {' or '.join(inside[:5])}?" if inside else "Give the folder LOGDIR/NAME of an export."
    raise InputError(f"{path} {'is not a run' if path.exists() else 'does not exist'}. {remedy}")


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
    arrays = _read_arrays(path / version / folder.POINTS)
    text = json.loads((path / version / folder.TEXT).read_bytes())
    feature_names = text.pop("feature_names")
    arrays |= {key: np.array(values, dtype=object) for key, values in text.items()}
    groups: dict[str, Columns] = {
        group: {name: arrays[f"{group}_{i}"] for i, name in enumerate(manifest[group])} for group in _GROUPS
    }
    sprite = manifest["sprite"] and Sprite(**manifest["sprite"])
    if sprite and sprite.file not in folder.SPRITES.values():
        raise ValueError(f"it names the sprite {sprite.file!r}")
    basis: dict[str, Any] = _read_arrays(path / version / folder.BASIS)
    fields: dict[str, Any] = {name: manifest[name] for name in _PLAIN_FIELDS} | groups
    return Run(
        path=path,
        version=version,
        rows=arrays["rows"],
        dropped_rows=arrays["dropped_rows"],
        pca_scores=arrays["pca_scores"],
        graph=Graph(arrays["neighbor_indices"], arrays["neighbor_distances"]) if manifest["scores"] else None,
        pca=PCA(**basis, **manifest["pca"], feature_names=feature_names),
        image_shape=manifest["image_shape"] and tuple(manifest["image_shape"]),
        sprite=sprite,
        **fields,
    )


def _read_arrays(file: Path) -> dict[str, Array]:
    with np.load(file, allow_pickle=False) as archive:
        return dict(archive)


def _write_json(file: Path, value: object, indent: int | None = None) -> None:
    file.write_bytes(json.dumps(value, indent=indent, default=np.generic.item).encode())
