"""Messages and progress bars. Both go to standard error; the command shows messages from INFO up."""

import logging
from typing import Any

log = logging.getLogger("projector_export")


def progress_bar(description: str, total: int | None, unit: str = " rows") -> Any:
    """A tqdm bar that appears only on a terminal, and only once a step has proved slow."""
    from tqdm import tqdm

    return tqdm(desc=description, total=total, unit=unit, unit_scale=True, delay=1, disable=None, leave=False)
