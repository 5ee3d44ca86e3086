"""Timing, memory, inputs and tables, for every benchmark."""

import gzip
import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

FASHION = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))
FASHION_IMAGES = FASHION / "train-images-idx3-ubyte.gz"
FASHION_LABELS = FASHION / "train-labels-idx1-ubyte.gz"
REPEATS = int(os.environ.get("REPEATS", 3))


class Cost(NamedTuple):
    seconds: float
    # Peak resident memory, and the part of it that is not a mapped file.
    gigabytes: float
    own_gigabytes: float
    output: str

    def __str__(self):
        return f"{self.seconds:.{2 if self.seconds < 2 else 1}f} s, {self.gigabytes:.2f} GB"


def _memory(pid):
    sizes = re.findall(r"(\w+):\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return Counter({name: int(size) * 1024 / 1e9 for name, size in sizes})


def process(*arguments, cwd=None):
    """The cost of `python ARGUMENTS`, with its child processes. Memory is read from /proc, so this needs Linux."""
    peaks = {"VmHWM": 0, "RssAnon": 0}

    def watch():
        while child.returncode is None:
            with suppress(OSError, psutil.Error):
                ours = _memory(child.pid)
                helpers = [_memory(helper.pid) for helper in psutil.Process(child.pid).children(recursive=True)]
                for name, now in ("VmHWM", "VmRSS"), ("RssAnon", "RssAnon"):
                    peaks[name] = max(peaks[name], ours[name], sum(part[now] for part in (ours, *helpers)))
            time.sleep(0.04)

    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        command = [sys.executable, *map(str, arguments)]
        child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True, cwd=cwd)
        threading.Thread(target=watch, daemon=True).start()
        output = child.communicate()[0]
        seconds = time.perf_counter() - start
        errors.seek(0)
        assert child.returncode == 0, errors.read().decode(errors="replace")
    return Cost(seconds, *peaks.values(), output)


def in_turns(*commands, repeats=REPEATS):
    """Each command's median cost. They take turns, so that a slow minute slows them all."""
    rounds = [[process(*command) for command in commands] for _ in range(repeats)]
    return [sorted(costs)[repeats // 2] for costs in zip(*rounds, strict=True)]


def timed(function, repeats=REPEATS):
    """The median seconds of a call in this process, and its result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
    return statistics.median(times), result


def ours(*arguments):
    return ["-m", "projector_export", *arguments]


def fashion():
    images = np.frombuffer(gzip.decompress(FASHION_IMAGES.read_bytes()), np.uint8, offset=16).reshape(-1, 28, 28)
    return images, np.frombuffer(gzip.decompress(FASHION_LABELS.read_bytes()), np.uint8, offset=8)


def power_law(rows, features, exponent=0.5, seed=0):
    """Rows whose singular values fall as rank ** -exponent."""
    scales = np.random.default_rng(0).permutation(np.arange(1, features + 1, dtype=np.float32) ** -exponent)
    return np.random.default_rng(seed).standard_normal((rows, features), np.float32) * scales


def table(title, *columns):
    """Print a Markdown table's head, and return a function that prints a row."""

    def row(*cells):
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)

    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))
    return row
