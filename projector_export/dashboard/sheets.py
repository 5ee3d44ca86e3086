"""The sprite sheets of a scene's runs."""

from pathlib import Path
from typing import NamedTuple

from ..core.errors import InputError
from ..run.folder import REFERENCE_PREFIX, Sprite
from ..run.sprite import read_sheet
from .scene import Scene
from .wire import Answer


class _Source(NamedTuple):
    sprite: Sprite
    file: Path
    pictures: int


def sprites(scene: Scene) -> list[Answer]:
    """For each stretch of the page's points, its `first` and how its sheets are cut. Empty without pictures."""
    if not (sources := _sources(scene)):
        return []
    stretches: list[Answer] = [{"first": 0}, {"first": len(scene.run.rows)}]
    if scene.comparison:
        stretches[1]["cells"] = scene.second_only
    for stretch, source in zip(stretches, sources, strict=False):
        if source:
            stretch |= {name: getattr(source.sprite, name) for name in ("cell", "columns", "inverted")}
    return stretches


def sheet_keys(scene: Scene) -> list[str]:
    """What the page asks with: the stretch, and the sheet's number."""
    return [
        f"{stretch}-{number}"
        for stretch, source in enumerate(_sources(scene))
        if source
        for number in range(-(-source.pictures // source.sprite.columns**2))
    ]


def sheet(scene: Scene, key: str) -> Answer:
    if key not in sheet_keys(scene):
        raise InputError(f"The run {scene.run.name} has no sheet {key!r} of pictures.")
    stretch, number = map(int, key.split("-"))
    source = _sources(scene)[stretch]
    assert source
    return {"file": read_sheet(source.file, number)[0]}


def bytes_of_sheets(scene: Scene) -> int:
    return sum(source.file.stat().st_size for source in _sources(scene) if source)


def _sources(scene: Scene) -> list[_Source | None]:
    if not scene.run.sprite or "thumbnails" in scene.left_out:
        return []
    runs = [side.run for side in scene.sides[: 2 if len(scene.second_only) else 1]]
    sources = [_Source(r.sprite, r.path / r.version / r.sprite.file, len(r.rows)) if r.sprite else None for r in runs]
    if scene.reference and (known := scene.run.measures["reference"]["sprite"]):
        file = scene.run.path / scene.run.version / (REFERENCE_PREFIX + known["file"])
        sources.append(_Source(Sprite(**known), file, len(scene.reference)))
    return sources
