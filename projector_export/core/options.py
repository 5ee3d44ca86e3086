"""Options are dataclass fields that carry their help, so the command and the API share one definition."""

from collections.abc import Callable
from dataclasses import field
from typing import Any


def option(default: Any, help: str, *, parse: Callable[[str], Any] = str, metavar: str | None = None) -> Any:
    """A field that is also the command's `--field-name`. One that defaults to False is a switch."""
    return field(default=default, metadata={"help": help, "parse": parse, "metavar": metavar})
