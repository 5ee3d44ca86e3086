"""The command line: it parses, calls the package and prints."""

import sys

from ..core.errors import InputError
from ..core.messages import plain
from .parser import parse_arguments
from .process import leave, tune_process


def main() -> None:
    try:
        arguments = parse_arguments()
        tune_process()
        from . import commands

        getattr(commands, arguments.command)(arguments)
        sys.stdout.flush()
    except InputError as error:
        print(f"projector-export: error: {plain(str(error))}", file=sys.stderr)
        leave(2)
    except KeyboardInterrupt:
        print("projector-export: interrupted", file=sys.stderr)
        leave(130)
    except BrokenPipeError:  # As in `| head`.
        leave(141)
    leave(0)
