"""What draws a run in a notebook. That lies above `run/`, so the package's face fills this in."""

from collections.abc import Callable
from typing import Any

show: Callable[..., Any]
