import hashlib
from pathlib import Path

import pytest

from quotewire_profiles import prompts
from tests.support.command import quotewire, read_json


def test_no_released_prompt_has_changed_and_every_new_one_is_listed():
    lines = Path(__file__).with_name("prompts.sha256").read_text().splitlines()
    released = {name: checksum for checksum, name in map(str.split, lines)}
    present = {
        path.name: hashlib.sha256(path.read_bytes()).hexdigest()
        for path in prompts.prompt_files().values()
    }
    assert present == released


@pytest.mark.parametrize("chosen", ["", "role_extraction_v1"])
def test_the_newest_prompt_is_used_unless_an_older_one_is_chosen(model, monkeypatch, chosen):
    files = prompts.prompt_files()
    newer = Path("role_extraction_v99.j2")
    newer.write_text(files["role_extraction_v1"].read_text("utf-8").replace("You extract", "Newly"))
    monkeypatch.setitem(files, newer.stem, newer)
    Path("a.txt").write_text("The Scribe writes the minutes.")
    quotewire("run", "a.txt", "--profile", "roles", env={"QUOTEWIRE_PROMPT_VERSIONS": chosen})
    assert read_json("output/a.roles.json")["extractor"]["prompt_version"] == (chosen or newer.stem)
    assert model.requests[0].prompt.startswith("You extract" if chosen else "Newly")


def test_an_unknown_prompt_version_is_a_wrong_setting():
    env = {"QUOTEWIRE_PROMPT_VERSIONS": "../role_v0"}
    done = quotewire("run", "a.txt", "--profile", "roles", env=env)
    assert (done.exit_code, "role_extraction_v1" in done.stderr) == (2, True)
