import asyncio
from pathlib import Path

import pytest

from quotewire_runtime.store import Store, blob_key
from quotewire_schemas.errors import OutageError, SettingsError
from tests.support.command import quotewire
from tests.support.s3 import ACCESS_KEY, SECRET_KEY

CONFLICT = (409, "<Error><Code>ConditionalRequestConflict</Code></Error>")


async def outages_of(store):
    """What each kind of call says. Every one must be an outage."""
    key = blob_key(b"x")
    calls = [use(key) for use in (store.get, store.get_blob, store.entry, store.keys, store.delete)]
    results = await asyncio.gather(*calls, store.put_blob(b"x"), return_exceptions=True)
    assert [type(result) for result in results] == [OutageError] * 6
    said = " ".join(map(str, results))
    assert "\n" not in said
    return said


async def test_a_missing_bucket_is_an_outage(s3):
    assert "NoSuchBucket" in await outages_of(Store("s3://no-such-bucket/prefix"))


@pytest.mark.parametrize("name", ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"])
async def test_wrong_credentials_are_an_outage_and_are_not_shown(s3, monkeypatch, name):
    monkeypatch.setenv(name, "mistyped-secret")
    said = await outages_of(Store(s3.url))
    assert "403" in said
    assert not any(secret in said for secret in ("mistyped-secret", ACCESS_KEY, SECRET_KEY))


async def test_a_server_that_repeats_the_request_gives_no_secret_away(s3, monkeypatch):
    monkeypatch.setenv("AWS_SESSION_TOKEN", "session-secret")
    s3.intercept = lambda _: (400, f"<Error><Code>Bad</Code>session-secret {ACCESS_KEY}</Error>")
    said = await outages_of(Store(s3.url))
    assert "(Bad)" in said
    assert "session-secret" not in said
    assert ACCESS_KEY not in said


async def test_a_server_that_is_not_s3_is_no_empty_store(s3):
    s3.intercept = lambda _: (404, "<h1>Not Found</h1>")
    assert "404" in await outages_of(Store(s3.url))


async def test_the_store_recovers_from_a_cut_connection(s3):
    store = Store(s3.url)
    await store.put_if_absent("before", b"x")
    s3.is_cut = True
    await outages_of(store)
    s3.is_cut = False
    assert await store.get("before") == b"x"
    assert await store.put_if_absent("after", b"y")


async def test_a_write_that_meets_a_conflict_is_tried_again(s3):
    store, conflicts = Store(s3.url), [CONFLICT, CONFLICT]
    await store.put_if_absent("first", b"x")
    s3.intercept = lambda data: conflicts.pop() if conflicts and data.startswith(b"PUT") else None
    assert await store.put_if_absent("contested", b"mine")
    assert not conflicts
    assert await store.get("contested") == b"mine"


async def test_a_lasting_conflict_never_passes_for_a_stored_blob(s3):
    s3.intercept = lambda data: CONFLICT if data.startswith(b"PUT") else None
    with pytest.raises(OutageError, match="conflicting write"):
        await Store(s3.url).put_blob(b"x")


async def test_a_server_that_ignores_write_if_absent_is_refused(s3):
    # The status line of a server that takes every write.
    s3.intercept = lambda data: ('200 OK\r\nETag: "1"\r\nX:', "") if data[:3] == b"PUT" else None
    with pytest.raises(OutageError, match="If-None-Match"):
        await Store(s3.url).put_if_absent("key", b"x")


async def test_the_secret_key_may_stand_in_the_env_file(s3, monkeypatch):
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    Path(".env").write_text(f"AWS_SECRET_ACCESS_KEY={SECRET_KEY}\n")
    assert await Store(s3.url).put_if_absent("key", b"x")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("QUOTEWIRE_STORE", "s3://user:hunter2@quotewire/prefix"),
        ("QUOTEWIRE_STORE", "s3://quotewire/prefix?secret=hunter2"),
        ("QUOTEWIRE_STORE", "http://user:hunter2@127.0.0.1/quotewire"),
        ("QUOTEWIRE_STORE", "nonsense://user:hunter2@quotewire"),
        ("AWS_ENDPOINT_URL", "http://user:hunter2@127.0.0.1"),
        ("AWS_ENDPOINT_URL", "127.0.0.1:9000"),
        ("AWS_ACCESS_KEY_ID", "hunter2\n"),
    ],
)
def test_a_wrong_setting_is_named_without_its_value(s3, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(SettingsError, match=name) as raised:
        Store(value if name == "QUOTEWIRE_STORE" else s3.url)
    assert "hunter2" not in str(raised.value)


def test_a_run_stops_in_an_outage_and_resumes_without_paying_again(s3, model):
    Path("team.txt").write_text("The Scribe writes down what the team decides.")
    s3.intercept = lambda data: (503, "") if b"/outputs/1-1-verify" in data[:300] else None
    stopped = quotewire("run", "team.txt", "--profile", "roles")
    assert (stopped.exit_code, model.calls) == (1, 1)
    assert "503" in stopped.stderr
    s3.intercept = lambda _: None
    assert quotewire("run", "team.txt", "--profile", "roles").exit_code == 0
    assert model.calls == 1
    assert Path("output/team.roles.json").exists()
