"""What an export will take of memory and disk, so that too little is refused before the long work."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np

from ..core.errors import InputError
from ..core.settings import Settings
from ..core.vectors import Vectors
from .pixels import white_of

# Bytes, measured on runs of a million points. The fixed part is TensorFlow and the Projector's sample.
_FIXED_MEMORY, _MEMORY_A_POINT, _MEMORY_A_NEIGHBOR = 1.0e9, 1300, 24
_DISK_A_POINT, _DISK_A_NEIGHBOR, _DISK_A_THUMBNAIL = 40, 8, 300
# Too few to be worth asking about.
_FEW_VALUES = 10_000_000


def require_room(vectors: Vectors, settings: Settings, run: Path, *, has_thumbnails: bool) -> None:
    """For the analysis of all of `vectors`, and its run."""
    points, features = vectors.shape
    if points * (features + _MEMORY_A_POINT) < _FEW_VALUES:
        return
    if vectors.sparse is not None:
        held = stored = 8 * vectors.sparse.nnz / points
    else:
        first = next(vectors.blocks())[:100]
        is_plain = settings.metric != "cosine" and not settings.standardize
        stored = features * (1 if white_of(first) else min(first.itemsize, 4))
        held = features * (1 if white_of(first) and is_plain else 4)
    reduced = 4 * min(max(int(settings.components or 0), 50), features)
    own = reduced + _DISK_A_THUMBNAIL * has_thumbnails
    memory = held + own + _MEMORY_A_POINT + _MEMORY_A_NEIGHBOR * settings.graph_width
    disk = stored + own + _DISK_A_POINT + _DISK_A_NEIGHBOR * settings.graph_width
    folder = next(path for path in (run, *run.absolute().parents) if path.exists())
    for what, fixed, each, free, remedy in (
        ("memory", _FIXED_MEMORY * min(points / 200_000, 1), memory, available_memory(), "close other programs"),
        (f"disk under {folder}", 0, disk, shutil.disk_usage(folder).free, "choose another --logdir"),
    ):
        if fixed + each * points > free:
            fitting = float(np.format_float_scientific(max(0.9 * (free - fixed) / each, 0), 1))
            fewer = f"Give --max-points {fitting:.0f}, " if fitting >= 1000 else "Give "
            raise InputError(
                f"{points:,} points of {features:,} features need about {(fixed + each * points) / 1e9:.2g} GB of "
                f"{what}, and {free / 1e9:.2g} GB are free. {fewer}--layouts none, or {remedy}."
            )


def available_memory() -> float:
    """What the system can give without swapping, within a container's limit. Off Linux, all that is installed."""
    limits = [np.inf]
    with suppress(AttributeError, ValueError, OSError):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    with suppress(OSError, IndexError):
        limits.append(1024 * int(Path("/proc/meminfo").read_text().split("MemAvailable:")[1].split()[0]))
    with suppress(OSError, ValueError):
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return min(limits)
