"""The folder of a run that the user did not name. Another source's run is never replaced."""

import itertools
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import InputError
from . import folder
from .origin import Origin
from .run import Run
from .store import load


def default_folder(logdir: Path, stem: str, source: Any, run: Run, origin: Origin) -> Path:
    """Where this source's run already is, else the first free one of `vectors`, `b-vectors`, `vectors-2`, ..."""
    parent = Path(source).absolute().parent.name if isinstance(source, str | os.PathLike) else ""
    names = [stem, *([f"{parent}-{stem}"] if parent else [])]
    stem = folder.safe_name(stem)[:90]
    numbered = (logdir / f"{stem}-{number}" for number in itertools.count(2))
    paths = [logdir / folder.safe_name(name) for name in names]
    paths += [*itertools.takewhile(os.path.lexists, numbered)]
    paths.append(logdir / f"{stem}-{len(paths) - len(names) + 2}")
    taken = [path for path in paths if folder.current_version(path)]
    same = (path for path in taken if not holds_other_source(path, run, origin))
    # Someone else's folder of the first name is refused later; among the others, it is passed over.
    free = (path for path in paths if path not in taken and (path == paths[0] or not os.path.lexists(path)))
    return next(itertools.chain(same, free))


def holds_other_source(path: Path, run: Run, origin: Origin) -> bool:
    if not (version := folder.current_version(path)):
        return False
    if theirs := Origin.read(path, version):
        return not np.intersect1d(origin.source, theirs.source).size
    # Format 1 did not record its source, so the data has to tell. A damaged run is mended by replacing it.
    with suppress(InputError):
        old = load(path)
        is_alike = old.total_rows == run.total_rows and old.pca.mean.shape == run.pca.mean.shape
        return not (is_alike and np.allclose(old.pca.mean, run.pca.mean))
    return False
