"""A command's connection to Kafka."""

from quotewire_runtime.kafka.client import KafkaClient
from quotewire_runtime.kafka.settings import KafkaSettings
from quotewire_runtime.store import Store, StoreSettings


def kafka_client() -> KafkaClient:
    """For commands that need no services: broker and store, both from the settings."""
    return KafkaClient(KafkaSettings.load(), Store(StoreSettings.load().store))
