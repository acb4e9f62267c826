import os

import pytest

from tests.support.model_server import serve_model
from tests.support.stand_in import honest

pytest_plugins = ["tests.support.kafka"]


def pytest_configure():
    # No test may reach a developer's own provider, broker or store.
    kept = ("QUOTEWIRE_TEST_", "QUOTEWIRE_ENCODER")
    for name in list(os.environ):
        if name.startswith(("QUOTEWIRE_", "OPENAI_", "OTEL_")) and not name.startswith(kept):
            del os.environ[name]


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    """Each test works in an empty folder, away from any .env, and so has a store of its own."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def model(monkeypatch):
    """A scripted server that the product is set up to call. Replace its `script` at will."""
    with serve_model(honest) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server
