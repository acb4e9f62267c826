"""What a profile hands to the model client."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from pydantic import BaseModel

Reply = TypeVar("Reply", bound=BaseModel)


@dataclass(frozen=True)
class Prompt(Generic[Reply]):
    versions: tuple[str, ...]
    """The prompt file first, then the files that it takes in."""
    system: str
    user: str
    reply: type[Reply]
