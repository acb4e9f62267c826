"""Real Kafka for tests. This module is a pytest plugin.

`broker` is shared by the session; `cluster` gives one test its own topics, groups and store.
"""

import os
import subprocess
from contextlib import contextmanager

import pytest

from deploy.kafka.broker import Broker, MissingToolError, free_port
from tests.support.prerequisites import missing
from tests.support.workers import Cluster

IMAGE = "apache/kafka:4.1.1"


@contextmanager
def jar_broker(folder, **options):
    """A broker of the test's own, which it may stop and start."""
    own = Broker(folder, free_port(), **options)
    try:
        own.start()
    except MissingToolError as error:
        missing("A way to run Kafka", str(error))
    try:
        yield own
    finally:
        own.kill()


def docker_answers():
    try:
        return subprocess.run(["docker", "info"], capture_output=True, timeout=10).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


@contextmanager
def container_broker():
    from testcontainers.core.container import DockerContainer
    from testcontainers.core.wait_strategies import LogMessageWaitStrategy

    port = free_port()
    settings = {
        "NODE_ID": "1",
        "PROCESS_ROLES": "broker,controller",
        "LISTENERS": f"PLAINTEXT://:{port},CONTROLLER://:9093",
        "ADVERTISED_LISTENERS": f"PLAINTEXT://127.0.0.1:{port}",
        "CONTROLLER_LISTENER_NAMES": "CONTROLLER",
        "CONTROLLER_QUORUM_VOTERS": "1@localhost:9093",
        "OFFSETS_TOPIC_REPLICATION_FACTOR": "1",
        "TRANSACTION_STATE_LOG_REPLICATION_FACTOR": "1",
        "TRANSACTION_STATE_LOG_MIN_ISR": "1",
        "GROUP_INITIAL_REBALANCE_DELAY_MS": "0",
        "GROUP_MIN_SESSION_TIMEOUT_MS": "1000",
    }
    container = DockerContainer(IMAGE).with_bind_ports(port, port)
    for name, value in settings.items():
        container.with_env(f"KAFKA_{name}", value)
    with container.waiting_for(LogMessageWaitStrategy("Kafka Server started")):
        yield f"127.0.0.1:{port}"


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    """A broker's address. One given by QUOTEWIRE_TEST_KAFKA must allow 2 s sessions."""
    if given := os.environ.get("QUOTEWIRE_TEST_KAFKA"):
        yield given
    elif docker_answers():
        with container_broker() as address:
            yield address
    else:
        with jar_broker(tmp_path_factory.mktemp("kafka")) as own:
            yield own.address


@pytest.fixture
def cluster(broker, tmp_path):
    with Cluster(broker, tmp_path) as own:
        yield own
