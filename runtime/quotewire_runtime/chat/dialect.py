"""What a server accepts, learnt from its refusals. Pure."""

import re
from dataclasses import dataclass, field

from quotewire_schemas.base import JsonObject

_CONTEXT = re.compile(
    r"context[ _](length|size|window)|exceed_context|maximum context|max_model_len"
    r"|(prompt|input) is too long|too many (input )?tokens|reduce the length"
)
_REPLY_CAP = re.compile(r"max_(completion_)?tokens|in the completion|output tokens")
_FORMAT = re.compile(r"json_schema|json_object|response_format|structured output|grammar")
_SAMPLING = ("temperature", "top_p", "seed")


def is_about_context(complaint: str) -> bool:
    return bool(_CONTEXT.search(complaint.lower()))


@dataclass
class Dialect:
    reply_caps: list[str]
    """Names for the cap on reply tokens that the server has not refused, best first."""
    formats: list[str] = field(default_factory=lambda: ["json_schema", "json_object"])
    refused: set[str] = field(default_factory=set)

    def adapt(self, request: JsonObject) -> JsonObject:
        body = {name: value for name, value in request.items() if name not in self.refused}
        cap, strict = body.pop("max_tokens"), body.pop("response_format", None)
        if self.reply_caps:
            body[self.reply_caps[0]] = cap
        if strict and self.formats:
            is_strict = self.formats[0] == "json_schema"
            body["response_format"] = strict if is_strict else {"type": "json_object"}
        return body

    def learn(self, sent: JsonObject, complaint: str) -> str | None:
        """Give up the part of `sent` that the server complains of, and name it.

        Judged by what was sent, since other calls may have learnt the same in the meantime.
        """
        complaint = complaint.lower()
        cap = next((name for name in ("max_tokens", "max_completion_tokens") if name in sent), None)
        if cap and _REPLY_CAP.search(complaint):
            # A cap beyond the server's context is too large under any name.
            unusable = self.reply_caps if is_about_context(complaint) else [cap]
            self.reply_caps = [name for name in self.reply_caps if name not in unusable]
            return cap
        if is_about_context(complaint):
            return None
        for name in _SAMPLING:
            if name in sent and name in complaint:
                self.refused.add(name)
                return name
        if "response_format" in sent and _FORMAT.search(complaint):
            used = str(sent["response_format"]["type"])
            self.formats = [name for name in self.formats if name != used]
            return used
        return None
