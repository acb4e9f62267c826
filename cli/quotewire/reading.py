"""Reads one document as ingest would, without a store or a model."""

import asyncio
import os

from quotewire.gathering import Gathered, gather
from quotewire.job import Given
from quotewire.wiring import Setup
from quotewire_ingest.inputs import Unreadable
from quotewire_ingest.loading import Loaded
from quotewire_schemas.errors import RunError, SettingsError


async def read_one(given: Given, setup: Setup) -> Loaded:
    if isinstance(given, str | os.PathLike) and await asyncio.to_thread(os.path.isdir, given):
        raise SettingsError(f"{given} is a folder. Give one document.")
    async with setup:
        [found] = [entry async for entry in gather([given], settings=setup.reader_settings)]
        if isinstance(found, Gathered):
            return await setup.loader.load(found.source)
    cause = found.message if isinstance(found, Unreadable) else found.reason
    raise RunError("unreadable", f"{found.name}: {cause}")
