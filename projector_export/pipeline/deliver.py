"""From a run in memory to its folder."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..core.progress import log
from ..run import originals
from ..run.naming import default_folder, holds_other_source
from ..run.origin import Origin
from ..run.publish import publish
from ..run.run import Run
from ..run.store import save
from ..sources.inputs import InputFiles
from .compute import Draft


class _Taken(Exception):
    """An export of another source took the name while this one waited for the lock."""


def deliver_unnamed(draft: Draft, stem: str, source: Any, origin: Origin, inputs: InputFiles) -> Run:
    """Under the source's own name, or beside the run of another source that has it."""
    first_choice = draft.run.path
    while True:
        path = default_folder(first_choice.parent, stem, source, draft.run, origin)
        with suppress(_Taken):
            run = deliver(replace(draft, run=replace(draft.run, path=path)), origin, inputs, replaces_any=False)
            if path != first_choice:
                log.warning("%s holds another source's run, so this one is %s. Choose with --name.", first_choice, path)
            return run


def deliver(draft: Draft, origin: Origin, inputs: InputFiles, *, replaces_any: bool = True) -> Run:
    from ..outputs.projector.checkpoint import write_events
    from ..outputs.projector.write import write_projector_files

    run = draft.run

    def write_version(into: Path) -> str:
        if not replaces_any and holds_other_source(run.path, run, origin):
            raise _Taken
        version = save(run, draft.sheets, into)
        origin.write(into)
        if run.graph:
            originals.write(draft.vectors, run.pca.centring, run.graph, into)
        write_projector_files(replace(run, version=version), into, draft.view)
        if draft.continuation:
            draft.continuation.share_files(into)
        inputs.require_unchanged()
        return version

    return replace(run, version=publish(run.path, write_version, write_events))
