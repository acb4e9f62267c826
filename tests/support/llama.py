"""A real llama.cpp server with a tiny model, and a tap that records what passes to and from it."""

import json
import os
import shutil
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from filelock import FileLock

from tests.support.command import ROOT
from tests.support.model_server import Request
from tests.support.prerequisites import missing

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_FILES = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
_CACHE = ROOT / ".cache"
_INSTALL = "micromamba create -y -p .cache/llama -c conda-forge 'llama.cpp=9222=cpu*'"


def _program():
    found = shutil.which("llama-server") or shutil.which("llama-server", path=_CACHE / "llama/bin")
    return found or missing("llama-server", _INSTALL)


def _model_file():
    target = _CACHE / "SmolLM2-135M-Instruct-Q8_0.gguf"
    _CACHE.mkdir(exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            from huggingface_hub import snapshot_download

            from tests.support.gguf_conversion import convert

            try:
                checkpoint = snapshot_download(MODEL, allow_patterns=_FILES)
            except OSError as error:
                missing(f"The model {MODEL}", f"allow its download ({error})")
            # Renamed at the end, so that a conversion that was broken off is never served.
            convert(checkpoint, target.with_suffix(".part"))
            target.with_suffix(".part").replace(target)
    return target


def _send(port, method, path, body=None):
    connection = HTTPConnection("127.0.0.1", port, timeout=280)
    try:
        connection.request(method, path, body and json.dumps(body))
        response = connection.getresponse()
        return response.status, response.read()
    finally:
        connection.close()


@dataclass
class Llama:
    port: int

    def count_tokens(self, text):
        return len(self._post("/tokenize", {"content": text})["tokens"])

    def count_prompt_tokens(self, request):
        messages = request.body["messages"]
        return self.count_tokens(self._post("/apply-template", {"messages": messages})["prompt"])

    def _post(self, path, body):
        return json.loads(_send(self.port, "POST", path, body)[1])

    def is_ready(self):
        with suppress(ConnectionError):
            return _send(self.port, "GET", "/health")[0] == 200
        return False


@contextmanager
def serve_llama(log, *, context_tokens):
    command = [_program(), "-m", _model_file(), "-c", context_tokens, "-np", 1, "-t", 1]
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        llama = Llama(free.getsockname()[1])
    command += ["--host", "127.0.0.1", "--port", llama.port]
    # LLAMA_ARG_* and LLAMA_API_KEY would configure the server.
    env = {name: value for name, value in os.environ.items() if not name.startswith("LLAMA_")}
    with log.open("wb") as output:
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, env=env)
    try:
        while not llama.is_ready():
            assert process.poll() is None, log.read_text("utf-8", "replace")
            time.sleep(0.05)
        yield llama
    finally:
        process.kill()
        process.wait()


@dataclass
class Exchange:
    request: Request
    """As the product sent it."""
    status: int
    answer: dict

    @property
    def finish_reason(self):
        return self.answer["choices"][0]["finish_reason"]

    @property
    def content(self):
        return self.answer["choices"][0]["message"]["content"]


class Tap(ThreadingHTTPServer):
    """Passes the server's answers on byte for byte. `narrow(schema, request)` may set bounds."""

    def __init__(self, llama):
        super().__init__(("127.0.0.1", 0), _Forward)
        self.llama = llama
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.exchanges = []
        self.narrow = None


class _Forward(BaseHTTPRequestHandler):
    def do_POST(self):
        tap, sent = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        body = json.loads(sent)
        request = Request(json.loads(sent), dict(self.headers))
        if tap.narrow and request.asks_for:
            strict = body["response_format"]["json_schema"]
            strict["schema"] = tap.narrow(strict["schema"], request)
        status, answer = _send(tap.llama.port, "POST", self.path, body)
        tap.exchanges.append(Exchange(request, status, json.loads(answer)))
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_):
        pass


@contextmanager
def open_tap(llama):
    with Tap(llama) as tap:
        thread = threading.Thread(target=tap.serve_forever, args=(0.02,), daemon=True)
        thread.start()
        try:
            yield tap
        finally:
            tap.shutdown()
            thread.join()


def bounded(schema, *, entries=1, characters=50):
    """The schema with lists of one length and short strings. Without it the tiny model loops."""
    if isinstance(schema, list):
        return [bounded(part, entries=entries, characters=characters) for part in schema]
    if not isinstance(schema, dict):
        return schema
    result = {
        k: bounded(part, entries=entries, characters=characters) for k, part in schema.items()
    }
    if schema.get("type") == "array":
        result |= {"minItems": entries, "maxItems": entries}
    elif schema.get("type") == "string" and not {"enum", "const"} & schema.keys():
        result |= {"minLength": characters // 2, "maxLength": characters}
    return result
