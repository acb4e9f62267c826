"""What every contract shares."""

import hashlib
import json
import re
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError

JsonObject = dict[str, Any]
Checksum = Annotated[str, StringConstraints(pattern=r"^sha256:[0-9a-f]{64}$")]
BlobKey = Annotated[str, StringConstraints(pattern=r"^blobs/sha256/[0-9a-f]{64}$")]
Identifier = Annotated[
    str, StringConstraints(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f\x7f]+$")
]

_CANONICAL = json.JSONEncoder(sort_keys=True, separators=(",", ":"))
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


class Frozen(BaseModel):
    """Immutable, and blind to unknown fields so that writers can add some."""

    model_config = ConfigDict(frozen=True, extra="ignore", defer_build=True)


def now() -> datetime:
    return datetime.now(UTC)


def checksum(data: bytes) -> str:
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def canonical_json(value: object) -> bytes:
    return _CANONICAL.encode(value).encode()


def digest(*parts: object) -> str:
    """A stable name for the given JSON values."""
    return hashlib.sha256(canonical_json(parts)).hexdigest()[:32]


def without_surrogates(value: Any) -> Any:
    """Replace, one for one, what JSON in UTF-8 cannot carry, anywhere in a JSON value."""
    if isinstance(value, str):
        return _LONE_SURROGATE.sub("\ufffd", value)
    if isinstance(value, list):
        return [without_surrogates(entry) for entry in value]
    if isinstance(value, dict):
        return {without_surrogates(key): without_surrogates(entry) for key, entry in value.items()}
    return value


def describe_invalid(error: ValidationError, *, most: int = 3) -> str:
    """Name the wrong fields in one line, without their values: those may be document text."""
    return "; ".join(
        f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}".removeprefix(": ").replace(
            "Value error, ", ""
        )
        for problem in error.errors()[:most]
    )
