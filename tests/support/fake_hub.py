"""A stand-in for huggingface.co on the loopback address, which can be told to misbehave."""

import hashlib
import json
import os
import re
import select
import socket
import socketserver
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
from huggingface_hub import constants

from transformer.checkpoints.registry import SHORT_NAMES

REPOSITORY = "school/model"
REVISIONS = {source.repository: source.revision for source in SHORT_NAMES.values()}


class LoopbackServer(ThreadingHTTPServer):
    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class FakeHub(LoopbackServer):
    def __init__(self, folders):
        self.folders = folders  # repository -> folder
        self.fault = None  # "gated", "down", "cut" or "corrupt"
        self.flowing = threading.Event()  # while clear, weights stall half-way
        self.flowing.set()
        self.downloaded = []
        self.intercept = lambda method, path: None  # or the status, headers and body to give
        self.etag = None  # a mirror's own way to name a file, given its bytes
        self.file_headers = {}  # to add to, or to overrule, the usual ones
        super().__init__(Handler)

    def __exit__(self, *_):
        self.flowing.set()
        super().__exit__()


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
        if intercepted := hub.intercept(self.command, self.path):
            status, headers, body = intercepted
            self.answer(status, headers, len(body))
            return self.command == "GET" and self.wfile.write(body)
        api, repository, name = re.match(
            r"/(api/models/)?([^/]+/[^/?]+)(?:/resolve/[^/]+/(.+))?", self.path
        ).groups()
        if hub.fault == "down":
            return self.answer(503, {"Retry-After": "0"})
        if repository not in hub.folders:
            return self.answer(404, {"X-Error-Code": "RepoNotFound"})
        folder, revision = hub.folders[repository], REVISIONS.get(repository, "a" * 40)
        if api:
            paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
            files = [{"rfilename": path.as_posix()} for path in paths]
            body = json.dumps({"id": repository, "sha": revision, "siblings": files}).encode()
            self.answer(200, length=len(body))
            return self.wfile.write(body)
        if hub.fault == "gated":
            return self.answer(401, {"X-Error-Code": "GatedRepo"})
        body = (folder / name).read_bytes()
        checksum = hashlib.sha256(body).hexdigest()
        if not name.endswith(".safetensors"):  # small files go by their Git hash
            checksum = hashlib.sha1(b"blob %d\0" % len(body) + body).hexdigest()
        checksum = hub.etag(body) if hub.etag else checksum
        headers = {"X-Repo-Commit": revision, "ETag": f'"{checksum}"'}
        self.answer(200, headers | hub.file_headers.get(name, {}), len(body))
        if self.command == "GET":
            hub.downloaded.append(name)
            self.send(body, is_weights=name.endswith(".safetensors"))

    do_HEAD = do_CONNECT = do_GET

    def send(self, body, is_weights):
        fault, half = self.server.fault if is_weights else None, len(body) // 2
        self.wfile.write(body[:half])
        if is_weights:
            self.server.flowing.wait()
        if fault != "cut":
            self.wfile.write(bytes(len(body) - half) if fault == "corrupt" else body[half:])


class SocksProxy(LoopbackServer):
    """A SOCKS5 proxy that joins every connection to the hub, whatever it asks for."""

    def __init__(self, hub):
        self.hub, self.connections = hub, 0
        super().__init__(SocksHandler)


class SocksHandler(socketserver.BaseRequestHandler):
    def handle(self):
        client = self.request
        for answer in (b"\5\0", b"\5\0\0\1" + bytes(6)):  # no login is needed; connected
            client.recv(512)
            client.sendall(answer)
        self.server.connections += 1
        with socket.create_connection(self.server.hub.server_address) as hub:
            while True:
                sender = select.select([client, hub], [], [])[0][0]
                if not (data := sender.recv(65536)):
                    return
                (hub if sender is client else client).sendall(data)


def use_endpoint(monkeypatch, url):
    monkeypatch.setattr(huggingface_hub.hf_api.api, "endpoint", url)
    template = url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)


@contextmanager
def serving(folder, home, monkeypatch):
    """This process's hub offers `folder` as REPOSITORY, to an empty cache and through no proxy."""
    with FakeHub({REPOSITORY: folder}) as hub:
        hub.cache = home / "cache"
        use_endpoint(monkeypatch, hub.url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(hub.cache))
        monkeypatch.setenv("GLASSFORMER_HOME", str(home))
        monkeypatch.setattr(time, "sleep", lambda seconds: None)
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        huggingface_hub.close_session()  # it read the proxy settings when it was made
        yield hub
        huggingface_hub.close_session()
