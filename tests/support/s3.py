"""A real S3 server (SeaweedFS) on loopback. Import `s3` and `s3_server` into a conftest.py."""

import json
import os
import select
import shutil
import socket
import socketserver
import subprocess
import threading
import time
import urllib.request
import uuid
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest
from obstore.exceptions import BaseError
from obstore.store import S3Store

from tests.support.prerequisites import missing

ACCESS_KEY = "test-access-key"
SECRET_KEY = "test-secret-key"
BUCKET = "quotewire"
CONFLICT = (409, "<Error><Code>ConditionalRequestConflict</Code></Error>")

_TOOLS = Path(__file__).parents[2] / ".cache" / "tools" / "bin"
_PARTS = ("master", "volume", "filer", "s3")
_START_SECONDS = 90


class Gate(socketserver.ThreadingTCPServer):
    """A way to the server that a test can cut, or have answer in the server's place."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.server_port = port
        self.is_cut = False
        self.intercept = lambda request: None
        """Takes the first bytes of a request. May give a status and a body to answer with."""
        self.endpoint = f"http://127.0.0.1:{self.server_address[1]}"
        self.url = f"s3://{BUCKET}/{uuid.uuid4().hex}"
        # Both endpoint and keys are always given, so that no client looks for them elsewhere.
        self.env = {
            "QUOTEWIRE_STORE": self.url,
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_ACCESS_KEY_ID": ACCESS_KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
        }


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        gate, client = self.server, self.request
        with suppress(OSError), socket.create_connection(("127.0.0.1", gate.server_port)) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                source = select.select([client, server], [], [])[0][0]
                data = source.recv(1 << 16)
                if not data or gate.is_cut:
                    return
                if source is client and (answer := gate.intercept(data)):
                    status, body = answer
                    head = f"HTTP/1.1 {status} X\r\nConnection: close\r\n"
                    client.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
                    while client.recv(1 << 16):
                        pass
                    return
                (server if source is client else client).sendall(data)


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    """The port of the one server that all tests share. It holds up writes for its first 15 s."""
    with serve_s3(tmp_path_factory.mktemp("s3")) as port:
        yield port


@pytest.fixture
def s3(s3_server, monkeypatch):
    """An empty store on S3, which the product is set up to use."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    with Gate(s3_server) as gate:
        threading.Thread(target=gate.serve_forever, args=[0.01], daemon=True).start()
        for name, value in gate.env.items():
            monkeypatch.setenv(name, value)
        yield gate
        gate.shutdown()


@contextmanager
def serve_s3(folder):
    weed = shutil.which("weed") or shutil.which("weed", path=_TOOLS)
    if not weed:
        missing("SeaweedFS", "micromamba create -y -p .cache/tools -c conda-forge seaweedfs")
    # Without Admin rights, a write to a missing bucket fails as it does on AWS.
    user = {"name": "tests", "actions": ["Read", "Write", "List"]}
    user["credentials"] = [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}]
    (folder / "users.json").write_text(json.dumps({"identities": [user]}))
    ports = _free_ports([f"{part}.port{kind}" for part in _PARTS for kind in ("", ".grpc")])
    flags = ports | {
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "dir": folder,
        "master.peers": "none",
        "master.telemetry": "false",
        "master.volumeSizeLimitMB": 1024,
        "volume.max": 32,
        "volume.minFreeSpace": "10MiB",
        "filer.localSocket": "filer.sock",
        "s3": "true",
        "s3.config": "users.json",
        "s3.localSocket": "s3.sock",
        "s3.port.iceberg": 0,
    }
    command = [weed, "server", *(f"-{name}={value}" for name, value in flags.items())]
    with (
        (folder / "log").open("wb") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process,
    ):
        try:
            _wait_until_writable(process, ports, folder / "log")
            yield ports["s3.port"]
        finally:
            process.kill()
            for part in _PARTS:  # No flag moves these into the folder.
                port = ports[f"{part}.port.grpc"]
                Path(f"/tmp/seaweedfs-{part}-grpc-{port}.sock").unlink(missing_ok=True)


def _free_ports(names):
    with ExitStack() as held:
        return {
            name: held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            for name in names
        }


def _wait_until_writable(process, ports, log):
    client = S3Store(
        BUCKET,
        endpoint=f"http://127.0.0.1:{ports['s3.port']}",
        access_key_id=ACCESS_KEY,
        secret_access_key=SECRET_KEY,
        client_options={"allow_http": True},
        retry_config={"max_retries": 0},
    )
    make_bucket = f"http://127.0.0.1:{ports['filer.port']}/buckets/{BUCKET}/"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError):
            direct.open(urllib.request.Request(make_bucket, method="POST"), timeout=5).close()
        with suppress(BaseError, OSError):
            client.put("ready", b"ready")
            return
        time.sleep(0.1)
    raise RuntimeError(f"SeaweedFS did not start:\n{log.read_text()[-2000:]}")
