"""A missing prerequisite skips a test on a developer's machine and fails it in CI."""

import os

import pytest


def missing(what, remedy):
    reason = f"{what} is missing. Remedy: {remedy}"
    if "PYTEST_VERSION" not in os.environ:  # A benchmark or the long fault suite.
        raise SystemExit(reason)
    if os.environ.get("CI") == "true":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)
