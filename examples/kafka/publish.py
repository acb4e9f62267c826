"""An upstream system: sends files to Quotewire. It needs nothing but a Kafka client.

python examples/kafka/publish.py PROFILE FILE...
"""

import asyncio
import base64
import hashlib
import json
import os
import sys
from pathlib import Path

from aiokafka import AIOKafkaProducer

SERVERS = os.environ.get("QUOTEWIRE_KAFKA", "127.0.0.1:9092")
TOPIC = os.environ.get("QUOTEWIRE_TOPIC_PREFIX", "") + "document.submitted"


def submission(profile: str, path: Path) -> dict:
    sources = [{"name": path.name, "base64": base64.b64encode(path.read_bytes()).decode()}]
    return {
        "schema_version": "document.submitted.v1",
        # Named after its content, so that sending it again costs nothing.
        "run_id": hashlib.sha256(json.dumps([profile, sources]).encode()).hexdigest()[:32],
        "profile": profile,
        "sources": sources,
        "metadata": {"file": path.name},  # Comes back in every message of the run.
    }


async def main(profile: str, files: list[str]) -> None:
    async with AIOKafkaProducer(bootstrap_servers=SERVERS, acks="all") as producer:
        for file in files:
            message = submission(profile, Path(file))
            key, value = message["run_id"].encode(), json.dumps(message).encode()
            await producer.send_and_wait(TOPIC, value, key=key)
            print(message["run_id"], file)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    asyncio.run(main(sys.argv[1], sys.argv[2:]))
