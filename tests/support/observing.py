"""Reads a worker's HTTP port, and receives its spans as a collector would."""

import threading
import urllib.error
import urllib.request
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client.parser import text_string_to_metric_families

from tests.support.prerequisites import missing

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def fetch(worker, path):
    """The status and text, from a worker that was started with `--http-port 0`."""
    port = worker.wait_for("listening")["port"]
    try:
        with _DIRECT.open(f"http://127.0.0.1:{port}{path}", timeout=60) as answer:
            return answer.status, answer.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


def samples(text):
    return [sample for family in text_string_to_metric_families(text) for sample in family.samples]


def total(found, name, **labels):
    """Fails if there is no such series, so that a wrong name cannot pass for zero."""
    values = [
        sample.value
        for sample in found
        if sample.name == f"quotewire_{name}" and labels.items() <= sample.labels.items()
    ]
    assert values, (name, labels)
    return sum(values)


@contextmanager
def otlp_receiver():
    """OTLP over HTTP on loopback. `spans` holds pairs of a service's name and a span."""
    try:
        from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as otlp
    except ImportError:
        missing("The tracing extra", "pip install '.[tracing]'")

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            server.bodies.append(body)
            for batch in otlp.ExportTraceServiceRequest.FromString(body).resource_spans:
                about = {pair.key: pair.value.string_value for pair in batch.resource.attributes}
                for scope in batch.scope_spans:
                    server.spans.extend((about["service.name"], span) for span in scope.spans)
            self.send_response(200 if self.path == "/v1/traces" else 404)
            self.send_header("Content-Length", "0")
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.spans, server.bodies = [], []
        server.env = {
            "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{server.server_address[1]}",
            "OTEL_BSP_SCHEDULE_DELAY": "50",
        }
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
