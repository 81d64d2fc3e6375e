"""A stand-in for huggingface.co on the loopback address, which can be told to misbehave."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from transformer.checkpoints.registry import SHORT_NAMES

REVISIONS = {source.repository: source.revision for source in SHORT_NAMES.values()}


class FakeHub(ThreadingHTTPServer):
    def __init__(self, folders):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folders = folders  # repository -> folder
        self.fault = None  # "gated", "down", "cut" or "corrupt"
        self.flowing = threading.Event()  # while clear, weights stall half-way
        self.flowing.set()
        self.downloaded = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.flowing.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, status, headers=(), length=0):
        self.send_response(status)
        for name, value in [*dict(headers).items(), ("Content-Length", str(length))]:
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        hub = self.server
        api, repository, name = re.match(
            r"/(api/models/)?([^/]+/[^/?]+)(?:/resolve/[^/]+/(.+))?", self.path
        ).groups()
        if hub.fault == "down":
            return self.answer(503)
        if repository not in hub.folders:
            return self.answer(404, {"X-Error-Code": "RepoNotFound"})
        folder, revision = hub.folders[repository], REVISIONS.get(repository, "a" * 40)
        if api:
            files = [{"rfilename": file.name} for file in folder.iterdir()]
            body = json.dumps({"id": repository, "sha": revision, "siblings": files}).encode()
            self.answer(200, length=len(body))
            return self.wfile.write(body)
        if hub.fault == "gated":
            return self.answer(401, {"X-Error-Code": "GatedRepo"})
        body = (folder / name).read_bytes()
        checksum = hashlib.sha256(body).hexdigest()
        self.answer(200, {"X-Repo-Commit": revision, "ETag": f'"{checksum}"'}, len(body))
        if self.command == "GET":
            hub.downloaded.append(name)
            self.send(body, is_weights=name.endswith(".safetensors"))

    do_HEAD = do_GET

    def send(self, body, is_weights):
        fault, half = self.server.fault if is_weights else None, len(body) // 2
        self.wfile.write(body[:half])
        if is_weights:
            self.server.flowing.wait(60)
        if fault != "cut":
            self.wfile.write(bytes(len(body) - half) if fault == "corrupt" else body[half:])
