"""The transport through Kafka: one consumer group a service, at least once."""
