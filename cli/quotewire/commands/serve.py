"""quotewire serve"""

import asyncio
import signal

import click

from quotewire.wiring import DEFAULT_CONCURRENCY, Setup
from quotewire_runtime.kafka.settings import KafkaSettings
from quotewire_runtime.kafka.worker import Worker
from quotewire_runtime.logs import configure_logs
from quotewire_schemas.messages import ServiceName
from quotewire_schemas.topics import SERVICES


@click.command("serve")
@click.argument("service", type=click.Choice(SERVICES))
@click.option(
    "--concurrency",
    type=click.IntRange(1),
    default=DEFAULT_CONCURRENCY,
    show_default=True,
    help="Records and model calls in flight.",
)
@click.option(
    "--adopt-store",
    is_flag=True,
    help="Make this worker's store the shared one, in place of the store used so far.",
)
def command(service: ServiceName, concurrency: int, adopt_store: bool) -> None:
    """Run one service as a worker on Kafka.

    SIGTERM or Ctrl-C lets running work finish and commits it; a second one stops at once.
    """
    configure_logs("info")
    asyncio.run(_serve(service, KafkaSettings.load(), concurrency, adopt_store=adopt_store))


async def _serve(
    service: ServiceName, settings: KafkaSettings, concurrency: int, *, adopt_store: bool
) -> None:
    async with Setup(concurrency=concurrency) as setup:
        stage = setup.stage(service)
        worker = Worker(stage, settings, concurrency=concurrency, adopt_store=adopt_store)
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, worker.stop)
        await worker.run()
