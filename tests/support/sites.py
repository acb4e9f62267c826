"""Web sites on loopback, and a resolver that keeps a crawler from reaching anything else."""

import socket
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from aiohttp.abc import AbstractResolver


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, request, client_address):
        """Clients hang up on purpose when a reply is too large or too slow."""


@contextmanager
def _serving(handler):
    with _Server(("127.0.0.1", 0), handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True)
        thread.start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
            thread.join()


class _FolderHandler(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        """Like most static hosts, serve `/demo` from `demo.html`."""
        target = super().translate_path(path)
        page = f"{target}.html"
        return page if not Path(target).exists() and Path(page).is_file() else target

    def list_directory(self, path):
        self.send_error(404)

    def log_message(self, *_):
        pass


@contextmanager
def serve_folder(path):
    """Serve the folder on loopback. Yields its base URL, without a trailing slash."""
    with _serving(partial(_FolderHandler, directory=str(path))) as port:
        yield f"http://127.0.0.1:{port}"


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


def redirect(location):
    return Reply(status=302, headers={"Location": location})


@dataclass
class Site:
    """`routes` maps `/path` or `host/path` to markup, a Reply, or a function that gives one.

    A list is served in turn, and its last entry from then on. None drops the connection.
    """

    routes: dict
    port: int = 0
    requests: list = field(default_factory=list)  # Each as `host/path`.
    headers: list = field(default_factory=list)

    def url(self, path="/", host="127.0.0.1"):
        return f"http://{host}:{self.port}{path}"

    @property
    def paths(self):
        return [request[request.index("/") :] for request in self.requests]

    def reply_to(self, host, path):
        reply = self.routes.get(host + path, self.routes.get(path, Reply(status=404)))
        if isinstance(reply, list):
            reply = reply.pop(0) if len(reply) > 1 else reply[0]
        reply = reply() if callable(reply) else reply
        return Reply(reply) if isinstance(reply, str) else reply


@contextmanager
def serve_routes(routes):
    """Serve scripted replies on loopback. Yields the Site, which records what was asked."""
    site = Site(routes)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            host = self.headers["Host"].rpartition(":")[0]
            site.requests.append(host + self.path)
            site.headers.append(dict(self.headers))
            if (reply := site.reply_to(host, self.path)) is None:
                return
            body = reply.body.encode() if isinstance(reply.body, str) else reply.body
            self.send_response(reply.status)
            defaults = {"Content-Type": "text/html", "Content-Length": len(body)}
            for name, value in (defaults | reply.headers).items():
                if value is not None:
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with _serving(Handler) as site.port:
        yield site


class LoopbackResolver(AbstractResolver):
    """Sends names under `.test` to 127.0.0.1 and refuses all others. Records every name."""

    def __init__(self):
        self.asked = []

    async def resolve(self, host, port=0, family=socket.AF_INET):
        self.asked.append(host)
        if not host.endswith(".test"):
            raise OSError(f"A test may not look up {host}.")
        address = {"hostname": host, "host": "127.0.0.1", "port": port}
        return [address | {"family": socket.AF_INET, "proto": 0, "flags": socket.AI_NUMERICHOST}]

    async def close(self):
        pass
