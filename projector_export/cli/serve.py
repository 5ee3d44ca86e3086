"""`--serve`: TensorBoard in this process, where TensorFlow is loaded already."""

import gc
import logging
import time
from contextlib import suppress
from urllib.parse import quote

from tensorboard import program

from ..dashboard.plugin import ComparePlugin
from ..run.run import Run


def serve(run: Run) -> None:
    gc.enable()
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    tensorboard = program.TensorBoard()
    # Given no port, it takes its usual one while that is free, so a copied link outlives the server.
    tensorboard.configure(argv=["tensorboard", f"--logdir={run.path.parent}", "--host=127.0.0.1"])
    with suppress(KeyboardInterrupt):
        try:
            url = tensorboard.launch()
        except program.TensorBoardServerException:  # The next few are taken too. Port 0 is any free one.
            tensorboard.flags.port = 0
            url = tensorboard.launch()
        link = f"{url}#{ComparePlugin.plugin_name}&compare.run={quote(run.path.name)}"
        print(f"Open {link} to see the run. Press Ctrl-C to stop.", flush=True)
        while True:
            time.sleep(3600)
