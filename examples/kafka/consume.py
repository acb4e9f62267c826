"""A downstream system: keeps the standing result of each run in SQLite, until Ctrl-C.

python examples/kafka/consume.py DATABASE
"""

import asyncio
import json
import os
import sqlite3
import sys
from contextlib import suppress

from aiokafka import AIOKafkaConsumer

SERVERS = os.environ.get("QUOTEWIRE_KAFKA", "127.0.0.1:9092")
PREFIX = os.environ.get("QUOTEWIRE_TOPIC_PREFIX", "")

TABLE = """CREATE TABLE IF NOT EXISTS runs
    (run_id TEXT PRIMARY KEY, attempt INTEGER, revision INTEGER, status TEXT, message TEXT)"""
# One comparison drops both a repeat, which is equal, and a latecomer, which is lower.
KEEP = """INSERT INTO runs VALUES (:run_id, :attempt, :revision, :status, :message)
    ON CONFLICT (run_id) DO UPDATE SET
        attempt = :attempt, revision = :revision, status = :status, message = :message
    WHERE (:attempt, :revision) > (attempt, revision)"""


def read(value: bytes) -> dict:
    message = json.loads(value)
    if message["schema_version"] == "reference.v1":
        # Too large for Kafka. Any S3 client can fetch message["blob"] from the store as well.
        from quotewire import read_message

        message = read_message(value).model_dump(mode="json")
    if message["schema_version"] != "document.completed.v1":
        sys.exit(f"Upgrade this consumer: it cannot read {message['schema_version']}.")
    return message


async def main(path: str) -> None:
    database = sqlite3.connect(path)
    database.execute(TABLE)
    async with AIOKafkaConsumer(
        f"{PREFIX}document.completed",
        bootstrap_servers=SERVERS,
        group_id=f"{PREFIX}example-consumer",
        auto_offset_reset="earliest",
        enable_auto_commit=False,
    ) as consumer:
        async for record in consumer:
            run = await asyncio.to_thread(read, record.value)
            with database:
                is_news = database.execute(KEEP, run | {"message": json.dumps(run)}).rowcount
            await consumer.commit()  # Last: a crash before this line only causes a repeat.
            place = f"{run['run_id']} attempt {run['attempt']} revision {run['revision']}"
            print("kept" if is_news else "dropped", place, run["status"], flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with suppress(KeyboardInterrupt):
        asyncio.run(main(sys.argv[1]))
