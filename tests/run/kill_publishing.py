"""Run as `kill_publishing.py OLD NEW LOGDIR`: publish NEW over copies of OLD, killed at each file operation.

It is a program of its own because forking is safe only without TensorFlow's threads.
"""

import itertools
import os
import shutil
import signal
import sys
from pathlib import Path

from projector_export.run import folder
from projector_export.run.publish import publish

OPERATIONS = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "shutil.copyfile"}


def publish_until(operation, new, run):
    count = itertools.count()
    version = folder.current_version(new)

    def kill_when_due(event, _):
        if event in OPERATIONS and next(count) == operation:
            os.kill(os.getpid(), signal.SIGKILL)

    def copy_version(into):
        shutil.copytree(new / version, into, dirs_exist_ok=True)
        return version

    sys.addaudithook(kill_when_due)
    publish(run, copy_version, lambda file: shutil.copyfile(new / folder.EVENTS, file))
    os._exit(0)


def main(old, new, logdir):
    for kind in ("first", "again"):
        for operation in itertools.count():
            run = logdir / f"{kind}-{operation}"
            if kind == "again":
                shutil.copytree(old, run)
            if not os.fork():
                publish_until(operation, new, run)
            if (status := os.wait()[1]) != signal.SIGKILL:
                assert status == 0
                break


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
