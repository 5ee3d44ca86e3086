"""`--serve`: TensorBoard in this process, where TensorFlow is loaded already."""

import gc
import logging
import time
from contextlib import suppress

from tensorboard import program

from ..run.run import Run


def serve(run: Run) -> None:
    gc.enable()
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    tensorboard = program.TensorBoard()
    # Port 0 is any free port.
    tensorboard.configure(argv=["tensorboard", f"--logdir={run.path.parent}", "--host=127.0.0.1", "--port=0"])
    with suppress(KeyboardInterrupt):
        url = tensorboard.launch()
        print(f"Open {url}#projector and choose the run {run.name}. Press Ctrl-C to stop.", flush=True)
        while True:
            time.sleep(3600)
