"""Messages to bytes and back."""

import json
from typing import Any

import pydantic_core
from pydantic import ValidationError

from quotewire_schemas.base import JsonObject, describe_invalid, without_surrogates
from quotewire_schemas.errors import RunError
from quotewire_schemas.messages import Message, Reference
from quotewire_schemas.topics import TOPICS

_KINDS: list[type[Message]] = [*(topic.message for topic in TOPICS), Reference]
MESSAGE_TYPES = {str(kind.model_fields["schema_version"].default): kind for kind in _KINDS}


def encode(message: Message) -> bytes:
    return message.__pydantic_serializer__.to_json(message)


def parse_json(data: bytes | str) -> Any:
    """Parse JSON, turning lone surrogates into U+FFFD. Raises ValueError."""
    try:
        return pydantic_core.from_json(data, allow_inf_nan=False)
    except (ValueError, TypeError):
        # The fast parser refuses surrogates and byte-order marks. It keeps the last word, because
        # it also refuses what could not be written again: NaN, and nesting without end.
        try:
            mended = json.dumps(without_surrogates(json.loads(data)))
        except RecursionError:
            raise ValueError("it is nested too deeply") from None
        return pydantic_core.from_json(mended, allow_inf_nan=False)


def parse_object(value: bytes | None) -> JsonObject:
    if value is None:
        raise RunError("null_value", "The record has no value. Send a message as JSON.")
    try:
        fields = parse_json(value)
    except ValueError as error:
        raise RunError("bad_json", f"The message is not JSON: {error}.") from None
    if not isinstance(fields, dict):
        raise RunError("bad_json", "The message is not a JSON object.")
    return fields


def decode(value: bytes | None) -> Message:
    """Read any message. Raises RunError with the reason why it cannot be read."""
    fields = parse_object(value)
    version = fields.get("schema_version")
    if not isinstance(version, str) or version not in MESSAGE_TYPES:
        raise RunError(
            "unknown_version",
            f"Unknown schema_version {str(version)[:80]!r}. Correct it, or upgrade Quotewire.",
        )
    try:
        return MESSAGE_TYPES[version].model_validate(fields)
    except ValidationError as error:
        raise RunError(
            "invalid_message", f"Not a valid {version}: {describe_invalid(error)}."
        ) from None
