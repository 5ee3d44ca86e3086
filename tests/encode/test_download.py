"""A model's download that breaks off, from a hub on the loopback address that serves the real files."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest

from projector_export import InputError
from projector_export.encode import models
from projector_export.encode.texts import embed_texts

COMMIT = "c" * 40


def test_a_cut_download_is_never_used_and_the_next_one_completes_it(monkeypatch, tmp_path):
    expected, folder = embed_texts(["a whole model"]).vectors, Path(models.text_files(None).folder)
    files = {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}
    is_cut = threading.Event()

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            if self.path.startswith("/api/"):
                siblings = [{"rfilename": name, "size": len(content)} for name, content in files.items()]
                content = json.dumps({"id": "model", "sha": COMMIT, "siblings": siblings}).encode()
            else:
                content = files[self.path.partition("/resolve/")[2].partition("/")[2]]
            start = int(self.headers.get("Range", "bytes=0-")[6:].partition("-")[0])
            self.send_response(206 if start else 200)
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            # As a proxy does that gives up: without a length, the cut looks like the end.
            if self.command == "HEAD" or not is_cut.is_set():
                self.send_header("Content-Length", str(len(content) - start))
            self.end_headers()
            return content[start : 10_000_000 if is_cut.is_set() else None]

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        for variable in ("HF_HUB_CACHE", "PROJECTOR_EXPORT_CACHE"):
            monkeypatch.setenv(variable, str(tmp_path / variable))
        is_cut.set()
        with pytest.raises(InputError, match="broke off"):
            embed_texts(["a whole model"])
        is_cut.clear()
        np.testing.assert_allclose(embed_texts(["a whole model"]).vectors, expected, atol=1e-6)
        server.shutdown()
