"""The `quotewire` command, called as a user would call it."""

import json
import os
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from quotewire.main import cli

ROOT = Path(__file__).parents[2]


def quotewire(*arguments, env=None, stdin=None):
    """In this process, which is quick. The result has exit_code, stdout and stderr."""
    words = [str(argument) for argument in arguments]
    return CliRunner().invoke(cli, words, env=env, input=stdin, catch_exceptions=False)


def start_quotewire(*arguments, env=None, **options):
    """As a real process."""
    return subprocess.Popen(
        [sys.executable, "-m", "quotewire", *map(str, arguments)],
        env=os.environ | (env or {}),
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"} | options,
    )


def read_json(path):
    return json.loads(Path(path).read_text("utf-8"))
