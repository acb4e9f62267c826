"""The store: one folder or bucket whose entries are written once and never changed."""

import hashlib
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from urllib.parse import urlsplit

from obstore.exceptions import AlreadyExistsError, BaseError
from obstore.store import LocalStore, ObjectStore, from_url
from pydantic import Field

from quotewire_runtime.settings import EnvSettings
from quotewire_schemas.errors import OutageError, RunError, SettingsError

# Below this size a local write is over sooner than a hand-over to another thread would be.
_QUICK_BYTES = 256 * 1024


class StoreSettings(EnvSettings):
    store: str = ".quotewire"
    # Leaves room for headers under Kafka's default limit of 1 MiB.
    max_message_bytes: int = Field(900_000, ge=10_000)


@dataclass(frozen=True)
class Entry:
    key: str
    size_bytes: int
    written_at: datetime


def blob_key(data: bytes) -> str:
    return f"blobs/sha256/{hashlib.sha256(data).hexdigest()}"


class Store:
    """A local path, or a URL such as s3://bucket/prefix. Any trouble with it is an outage."""

    def __init__(self, location: str | Path, *, create: bool = True) -> None:
        location = str(location)
        self._backend: ObjectStore
        self.folder: Path | None = None
        try:
            if "://" in location:
                parts = urlsplit(location)
                self.name = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
            else:
                location = self.name = str(Path(location).expanduser().resolve())
            if "://" not in location:
                self._backend = LocalStore(location, mkdir=create, automatic_cleanup=False)
            elif location.startswith("file://"):
                self._backend = LocalStore.from_url(location, mkdir=create)
            else:
                # Few retries here: the caller's answer to an outage is to wait and come back.
                self._backend = from_url(
                    location,
                    retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=15)},
                )
        except (BaseError, OSError, ValueError) as error:
            if not create:
                raise SettingsError(
                    f"Cannot open the store: {_first_line(error)}. "
                    "Set QUOTEWIRE_STORE to the store that the run used."
                ) from None
            raise SettingsError(
                f"Cannot open the store: {_first_line(error)}. "
                "Set QUOTEWIRE_STORE to a writable folder or an s3:// URL."
            ) from None
        if isinstance(self._backend, LocalStore):
            self.folder = self._backend.prefix

    async def get(self, key: str, *, large: bool = False) -> bytes | None:
        with self._as_outage():
            try:
                if self.folder and not large:
                    return self._backend.get(key).bytes().to_bytes()
                return (await (await self._backend.get_async(key)).bytes_async()).to_bytes()
            except FileNotFoundError:
                return None

    async def put_if_absent(self, key: str, data: bytes) -> bool:
        """Whether this call was the one that wrote the entry."""
        with self._as_outage():
            try:
                if self.folder and len(data) < _QUICK_BYTES:
                    self._backend.put(key, data, mode="create", use_multipart=False)
                else:
                    await self._backend.put_async(key, data, mode="create", use_multipart=False)
            except AlreadyExistsError:
                return False
        return True

    async def keep(self, key: str, data: bytes) -> bytes:
        """Write if absent, and give back whatever now stands under the key."""
        if await self.put_if_absent(key, data):
            return data
        stored = await self.get(key)
        if stored is None:
            raise OutageError(f"The store {self.name} lost {key} while it was being written.")
        return stored

    async def entries(self, prefix: str) -> AsyncIterator[Entry]:
        with self._as_outage():
            async for batch in self._backend.list(prefix, chunk_size=500):
                for found in batch:
                    yield Entry(found["path"], found["size"], found["last_modified"])

    async def keys(self, prefix: str) -> list[str]:
        """The few keys under a narrow prefix."""
        if self.folder and not (self.folder / prefix).exists():
            return []
        return [entry.key async for entry in self.entries(prefix)]

    async def delete(self, key: str) -> None:
        with self._as_outage():
            try:
                await self._backend.delete_async(key)
            except FileNotFoundError:
                return

    async def put_blob(self, data: bytes) -> str:
        key = blob_key(data)
        await self.put_if_absent(key, data)
        return key

    async def get_blob(self, key: str) -> bytes:
        data = await self.get(key, large=True)
        if data is None:
            raise RunError(
                "blob_missing",
                f"{key} is not in the store {self.name}: it was pruned, or written to another "
                "store. Give every submitter and worker the same QUOTEWIRE_STORE.",
            )
        if blob_key(data) != key:
            raise RunError("blob_damaged", f"{key} does not match its checksum. Write it again.")
        return data

    @contextmanager
    def _as_outage(self) -> Iterator[None]:
        try:
            yield
        except (BaseError, OSError) as error:
            raise OutageError(
                f"The store {self.name} is not usable: {_first_line(error)}. "
                "Check QUOTEWIRE_STORE, its credentials and its free space."
            ) from None


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0][:300].rstrip(".")
