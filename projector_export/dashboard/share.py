"""The page as one HTML file that asks nothing of anyone: its code, and the answer to each of its questions."""

import base64
import hashlib
import html
import json
import os
import re
import zlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from ..core.errors import InputError
from ..core.own_output import SOFTWARE
from ..core.text import display_text
from ..outputs.files import replacing
from ..run.origin import require_not_input
from ..run.run import Run
from ..run.store import as_run
from . import questions
from .scene import Scene
from .sheets import bytes_of_sheets
from .wire import Answer, pack

STATIC = Path(__file__).parent / "static"
MAX_ITEMS = 1_000_000
_ITEMS_IN_FULL = 200_000
_THUMBNAIL_BYTES = 64e6
_OBSTACLE = "This file cannot change itself."
# What JavaScript's encodeURIComponent leaves as it is.
_PLAIN_IN_KEYS = "!*'()"


def share(
    run: Run | str | os.PathLike[str],
    other: Run | str | os.PathLike[str] | None = None,
    *,
    output: str | os.PathLike[str],
    id_column: str | None = None,
) -> str:
    """Write the Compare page of one run or two as an HTML file. Returns what the file holds, in words."""
    runs = [as_run(given) for given in (run, other) if given is not None]
    file = Path(output).expanduser()
    for source in runs:
        require_not_input(source, file)
    with replacing(file, (".html", ".htm")) as partial:
        scene = Scene.of(runs[0], runs[1] if other is not None else None, id_column, in_advance=True)
        scene = replace(scene, left_out=_too_large(scene))
        partial.write_text(document(scene, "file.js", questions.every_question(scene)), "utf-8")
    return contents(scene)


def _too_large(scene: Scene) -> frozenset[str]:
    if scene.extent > MAX_ITEMS:
        raise InputError(
            f"A file holds at most {MAX_ITEMS:,} items, and this would have {scene.extent:,}. "
            f"Export again with --max-points {MAX_ITEMS}, or fewer."
        )
    many = ["neighbours", "coordinates"] if scene.size > _ITEMS_IN_FULL else []
    return frozenset(many + ["thumbnails"] * (bytes_of_sheets(scene) > _THUMBNAIL_BYTES))


def contents(scene: Scene) -> str:
    labels = ", ".join(map(display_text, [*scene.groups["label"], *scene.groups["known"]]))
    parts = {
        "layouts": "the layouts and their scores",
        "labels": labels and f"the labels in full ({labels})",
        "thumbnails": scene.run.sprite and "the thumbnails",
        "neighbours": "the neighbours and the lists made from them",
        "derived": "the columns that the export computed",
        "corrections": "the corrections so far",
        "components": "a summary of the principal components",
    }
    held = [text for part, text in parts.items() if text and part not in scene.left_out]
    parts["coordinates"] = "the coordinates of the downloaded table"
    lacking = "; ".join(str(text) for part, text in parts.items() if part in scene.left_out)
    known = f" and the {len(scene.reference):,} of their reference" if scene.reference else ""
    return (
        f"This file holds, for {scene.size:,} items{known}: {'; '.join(held)}. "
        + (lacking and f"To stay small enough to open, it leaves out: {lacking}. ")
        + "It holds no original vectors and no paths of the machine that made it, and makes no request to anywhere."
    )


def document(scene: Scene, entry: str, carried: Iterable[tuple[str, str]]) -> str:
    """`entry` is the module whose `render` starts the page. It comes with the answers to the `carried` questions."""
    names = [side.run.name for side in scene.sides]
    names[1:] = [name + " (second)" * (name == names[0]) for name in names[1:]]
    about = {
        "contents": contents(scene),
        "runs": [{"name": name, "stamp": ""} for name in names],
        "chosen": dict(zip(("run", "other"), names, strict=False)),
    }
    parts = [_part("about", "", about)]
    parts += [_part(*asked, questions.answer(scene, *asked, {}, _OBSTACLE)) for asked in carried]
    imports = json.dumps({"imports": {file.name: _module_address(file) for file in sorted(STATIC.glob("*.js"))}})
    start = f'import("{entry}").then((module) => module.render());'
    scripts = " ".join(f"'sha256-{_base64(hashlib.sha256(code.encode()).digest())}'" for code in (imports, start))
    # The browser itself then refuses every request.
    policy = f"default-src 'none'; script-src data: {scripts}; style-src 'unsafe-inline'; img-src data:"
    return "\n".join(
        [
            '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">',
            f'<meta name="generator" content="{SOFTWARE}">',
            f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">',
            f"<title>{html.escape(' beside '.join(names)).encode(errors='replace').decode()}</title>",
            f"<style>{(STATIC / 'style.css').read_text('utf-8')}</style>",
            f'<script type="importmap">{imports}</script><script type="module">{start}</script>',
            *parts,
            '</head><body><p class="problem">Loading. If this stays, save the file and open it in a browser.</p>',
            "</body></html>\n",
        ]
    )


def _part(question: str, key: str, answer: Answer) -> str:
    """In base 64, no label can end its element."""
    address = html.escape(f"{question}/{quote(key, _PLAIN_IN_KEYS, errors='replace')}")
    content = _base64(zlib.compress(pack(answer), 0 if question == "sheet" else 6))
    return f'<script type="text/plain" data-answer="{address}">{content}</script>'


def _module_address(file: Path) -> str:
    """A module without a folder has no neighbours, so it imports by the names of the import map."""
    source = re.sub(r'(?<= from ")\./', "", file.read_text("utf-8"))
    return f"data:text/javascript;base64,{_base64(source.encode())}"


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
