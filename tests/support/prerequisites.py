"""A missing prerequisite skips a test on a developer's machine and fails it in CI."""

import os

import pytest


def missing(what, remedy):
    reason = f"{what} is missing. Remedy: {remedy}"
    if os.environ.get("CI") == "true":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)
