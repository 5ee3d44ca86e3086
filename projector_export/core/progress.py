"""Messages and progress bars. Both go to standard error; the command shows messages from INFO up."""

import logging
from functools import cache
from threading import RLock
from typing import Any

from .threads import is_watched

log = logging.getLogger("projector_export")


def progress_bar(description: str, total: int | None, unit: str = " rows") -> Any:
    """A tqdm bar that appears only on a terminal, and only once a step has proved slow."""
    hidden = None if is_watched() else True
    return _bar_type()(desc=description, total=total, unit=unit, unit_scale=True, delay=1, disable=hidden, leave=False)


@cache
def _bar_type() -> Any:
    from tqdm import tqdm

    class Bar(tqdm):
        pass

    # tqdm's own lock is multiprocessing's: it fixes the host's start method, and can start a helper process.
    Bar.set_lock(RLock())
    return Bar
