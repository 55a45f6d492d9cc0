"""Runs tools/fetch-data.sh against a server on the loopback interface."""

import hashlib
import io
import os
import random
import subprocess
import tarfile
import tempfile
import threading
import unittest
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "tools" / "fetch-data.sh"
EVENTS = random.Random(1).randbytes(200_000)


def archive_of(events):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        entry = tarfile.TarInfo("raw.bin")
        entry.size = len(events)
        archive.addfile(entry, io.BytesIO(events))
    return buffer.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        asked = int(self.headers.get("Range", "bytes=0-")[6:-1])
        server.starts.append(asked)
        if server.body is None:
            self.send_error(503)
            return
        start, size = asked if server.resumes else 0, len(server.body)
        self.send_response(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{size - 1}/{size}")
        self.send_header("Content-Length", str(size - start))
        self.end_headers()
        self.wfile.write(server.body[start : server.cut])

    def log_message(self, *_):
        pass


class FetchData(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="fetch data ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.output = self.folder / "official"
        (self.folder / "sums").write_text(f"{hashlib.md5(EVENTS).hexdigest()}  raw.bin\n")
        self.server = server = HTTPServer(("127.0.0.1", 0), Handler)
        server.body, server.cut, server.resumes, server.starts = archive_of(EVENTS), None, True, []
        server.handle_error = lambda *_: None  # curl hangs up on a server that cannot resume
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)

    def fetch(self):
        url = f"http://127.0.0.1:{self.server.server_port}/data_v2.tar.gz"
        command = [SCRIPT, "--url", url, "--output", "official/", "--checksums", "sums"]
        environment = {"PATH": os.environ["PATH"]}  # no proxy
        return subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True, check=False)

    def expect_success(self):
        result = self.fetch()
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual((self.output / "raw.bin").read_bytes(), EVENTS)
        self.assertIn("official set", (self.output / "sample.txt").read_text())

    def expect_failure(self, message):
        result = self.fetch()
        self.assertNotEqual(result.returncode, 0)
        self.assertIn(message, result.stderr)
        self.assertEqual(list(self.folder.glob("official*")), [])

    def interrupt(self):
        self.server.cut = 50_000
        self.expect_failure("go on from where it stopped")
        self.server.cut = None

    def test_downloads_once(self):
        self.expect_success()
        self.expect_success()
        self.assertEqual(self.server.starts, [0])

    def test_resumes(self):
        self.interrupt()
        self.expect_success()
        self.assertEqual(self.server.starts, [0, 50_000])

    def test_starts_again_when_the_server_cannot_resume(self):
        self.server.resumes = False
        self.interrupt()
        self.expect_success()

    def test_the_advice_for_no_network_works(self):
        self.server.body = None
        self.expect_failure(f"save it as {self.folder}/data_v2.tar.gz")
        (self.folder / "data_v2.tar.gz").write_bytes(archive_of(EVENTS))
        self.expect_success()

    def test_refuses_other_events(self):
        self.server.body = archive_of(EVENTS[1:])
        self.expect_failure("raw.bin: FAILED")

    def test_refuses_what_is_no_archive(self):
        self.server.body = b"<html>Sign in</html>"
        self.expect_failure("is damaged")

    def test_keeps_a_folder_with_other_content(self):
        self.output.mkdir()
        (self.output / "raw.bin").write_text("mine")
        self.assertIn("Move it away", self.fetch().stderr)
        self.assertEqual((self.output / "raw.bin").read_text(), "mine")


if __name__ == "__main__":
    unittest.main()
