"""A series: runs of one logdir that are named NAME-step-003 or NAME-epoch-003. It imports nothing heavy."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import NamedTuple

from ..core.errors import InputError
from . import folder

_NAME = re.compile(r"(.+)-(step|epoch)-([0-9]{3}|[1-9][0-9]{3,})")


class Place(NamedTuple):
    name: str
    step: int
    unit: str


@dataclass(frozen=True)
class Step:
    path: Path
    step: int
    unit: str
    label_agreement: float | None
    # The share of the items' neighbours that the step before did not have.
    change: float | None


def step_name(name: str | None, step: object) -> str:
    """The folder of a step. A name that ends in `-epoch` or `-step` says what is counted."""
    if not isinstance(step, Integral) or isinstance(step, bool) or int(step) < 0:
        raise InputError(f"--step is {step!r}. Give a whole number from 0.")
    if not name:
        raise InputError("--step needs --name, which says what series the step belongs to.")
    return f"{name}{'' if name.endswith(('-epoch', '-step')) else '-step'}-{int(step):03d}"


def place(run: Path) -> Place | None:
    """Where the folder's name puts it."""
    found = _NAME.fullmatch(run.name or run.resolve().name)
    return Place(found[1], int(found[3]), found[2]) if found else None


def members(run: Path) -> dict[int, Path]:
    """The runs of the series that `run` belongs to, or would, in order."""
    ours, found = place(run), {}
    if ours:
        with suppress(OSError):
            for path in (run if run.name else run.resolve()).parent.iterdir():
                theirs = place(path)
                if theirs and theirs._replace(step=ours.step) == ours and _is_member(path, run):
                    found[theirs.step] = path
    return dict(sorted(found.items()))


def _is_member(path: Path, asked: Path) -> bool:
    """The tab serves what the other steps hold, so none of them may be a link, which could lead out of the logdir."""
    if not (version := folder.current_version(path)):
        return False
    return path == asked or not any(map(Path.is_symlink, (path, path / version, *(path / version).glob("*"))))


def steps(run: Path) -> list[Step]:
    """Each step's figures, from the manifests alone."""
    ours = place(run)
    found: list[Step] = []
    before = None
    for number, path in members(run).items():
        version = folder.current_version(path)
        # A step that is damaged, or being replaced just now, is left out.
        with suppress(OSError, ValueError, AttributeError):
            manifest = json.loads((path / str(version) / folder.MANIFEST).read_bytes())
            measures = manifest.get("measures", manifest)
            link = measures.get("series", {})
            # The change was measured against a step that may since have been replaced, or be no longer next.
            change = link.get("change") if link.get("follows") == before else None
            found.append(Step(path, number, ours.unit if ours else "", measures.get("true_label_agreement"), change))
        before = version
    return found
