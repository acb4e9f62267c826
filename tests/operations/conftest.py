import socket

import pytest


@pytest.fixture
def nowhere():
    """An address of the test's own that refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"
