"""What the command's speed rests on, though no library promises it. The benchmark `internals` prices it."""

import json
import subprocess
import sys

import numpy as np
from samples import blobs

PROGRAM = """
import json, sys, threading
from projector_export import cli

threads = {}

class Watch:
    def find_spec(self, name, path=None, target=None):
        threads.setdefault(name, threading.current_thread() is threading.main_thread())

sys.meta_path.insert(0, Watch())
cli.leave = lambda status: print(json.dumps([status, threads["tensorflow"], list(sys.modules)]))
cli.main()
"""


def test_tensorflow_loads_on_another_thread_and_without_keras(tmp_path):
    np.save(tmp_path / "v.npy", blobs(30)[0])
    arguments = [sys.executable, "-c", PROGRAM, "export", "v.npy", "--layouts", "none"]
    output = subprocess.run(arguments, cwd=tmp_path, check=True, capture_output=True, text=True).stdout
    status, on_main_thread, modules = json.loads(output.splitlines()[-1])
    assert (status, on_main_thread) == (0, False)
    assert set() == {"keras", "keras.src", "matplotlib", "pandas", "sklearn", "jax", "torch"} & set(modules)
