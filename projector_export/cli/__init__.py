"""The command line: it parses, calls the package and prints."""

import sys

from ..errors import InputError
from .parser import build_parser
from .process import leave, tune_process


def main() -> None:
    arguments = build_parser().parse_args()
    tune_process()
    try:
        from . import commands

        getattr(commands, arguments.command)(arguments)
        sys.stdout.flush()
    except InputError as error:
        print(f"projector-export: error: {error}", file=sys.stderr)
        leave(2)
    except KeyboardInterrupt:
        print("projector-export: interrupted", file=sys.stderr)
        leave(130)
    except BrokenPipeError:  # As in `| head`.
        leave(141)
    leave(0)
