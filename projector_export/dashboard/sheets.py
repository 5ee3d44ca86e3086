"""The sprite sheets of a scene's runs."""

from pathlib import Path

from ..core.errors import InputError
from ..run.folder import REFERENCE_PREFIX, Sprite
from .scene import Scene
from .wire import Answer


def sprites(scene: Scene) -> list[Answer]:
    """For each stretch of the page's points, its `first` and how its sheets are cut. Empty without pictures."""
    if not scene.run.sprite:
        return []
    stretches: list[Answer] = [{"first": 0}, {"first": len(scene.run.rows)}]
    if scene.comparison:
        stretches[1]["cells"] = scene.second_only
    for stretch, (sprite, _) in zip(stretches, _sources(scene), strict=False):
        if sprite:
            stretch |= {"cell": sprite.cell, "columns": sprite.columns, "inverted": sprite.inverted}
    return stretches


def sheet_files(scene: Scene) -> dict[str, Path]:
    """By the key that the page asks with: the stretch, and the sheet's number."""
    return {f"{number}-0": file for number, (sprite, file) in enumerate(_sources(scene)) if sprite and scene.run.sprite}


def sheet(scene: Scene, key: str) -> Answer:
    if not (file := sheet_files(scene).get(key)):
        raise InputError(f"The run {scene.run.name} has no sheet {key!r} of pictures.")
    return {"file": file.read_bytes()}


def _sources(scene: Scene) -> list[tuple[Sprite | None, Path]]:
    runs = [side.run for side in scene.sides[: 2 if len(scene.second_only) else 1]]
    sources = [(run.sprite, run.path / run.version / (run.sprite.file if run.sprite else "")) for run in runs]
    known = scene.reference and scene.run.measures["reference"]["sprite"]
    if known:
        sources.append((Sprite(**known), scene.run.path / scene.run.version / (REFERENCE_PREFIX + known["file"])))
    return sources
