"""What one document costs each service, the store and the broker. It has no target to miss."""

import asyncio
import os
import tempfile
from pathlib import Path

from benchmarks.figures import peak_megabytes
from benchmarks.kafka import completion_times
from benchmarks.workload import documents, slow_model
from quotewire_schemas.topics import SERVICES, TOPICS
from tests.support import s3
from tests.support.kafka import jar_broker
from tests.support.observing import fetch, samples, total
from tests.support.workers import Cluster

WARM_UP, MEASURED = 100, 1000


def cpu_seconds(worker):
    found = samples(fetch(worker, "/metrics")[1])
    return next(sample.value for sample in found if sample.name == "process_cpu_seconds_total")


async def sizes(cluster):
    """In bytes, of the store's entries and of the topics' records."""
    store = cluster.store
    entries = [e.size_bytes for folder in ("runs", "blobs") async for e in store.entries(folder)]
    async with cluster.client() as client, client.read(*(t.name for t in TOPICS)) as records:
        return entries, [
            len(record.key + record.value) + sum(len(n) + len(v) for n, v in record.headers)
            async for record in records
        ]


def measure(cluster):
    workers = cluster.serve(*SERVICES, arguments=("--concurrency", 64, "--http-port", 0))
    texts = list(documents(WARM_UP + MEASURED))
    asyncio.run(completion_times(cluster, [texts[:WARM_UP]]))
    before = list(map(cpu_seconds, workers))
    asyncio.run(completion_times(cluster, [texts[WARM_UP:]]))
    print("For each roles document of 3,000 characters, on Kafka and S3, 64 in flight:")
    for worker, earlier in zip(workers, before, strict=True):
        milliseconds = 1000 * (cpu_seconds(worker) - earlier) / MEASURED
        peak = peak_megabytes(worker.process.pid)
        print(f"  {worker.service}: {milliseconds:.1f} ms of CPU; a peak of {peak:.0f} MB")
    for place, found in zip(("store", "Kafka"), asyncio.run(sizes(cluster)), strict=True):
        print(f"  {place}: {sum(found) / len(texts):,.0f} bytes in {len(found) / len(texts):.1f}")
    spent = samples(fetch(workers[1], "/metrics")[1])
    print(f"  model calls: {total(spent, 'model_calls_total') / len(texts):.1f}")
    for kind in ("prompt", "completion"):
        tokens = total(spent, "model_tokens_total", kind=kind) / len(texts)
        print(f"  {kind} tokens, at three characters each: {tokens:,.0f}")


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        s3.serve_s3(Path(folder)) as port,
        jar_broker(Path(folder, "kafka")) as broker,
        slow_model(0.2) as model,
    ):
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            del os.environ[name]
        os.environ["AWS_ENDPOINT_URL"] = f"http://127.0.0.1:{port}"
        os.environ["AWS_ACCESS_KEY_ID"] = s3.ACCESS_KEY
        os.environ["AWS_SECRET_ACCESS_KEY"] = s3.SECRET_KEY
        env = model.env | {"QUOTEWIRE_STORE": f"s3://{s3.BUCKET}"}
        with Cluster(broker.address, folder, env) as cluster:
            measure(cluster)
