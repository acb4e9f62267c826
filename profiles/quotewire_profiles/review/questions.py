"""What reviewer and adjudicator are asked, and the shape of their replies."""

import operator
from collections.abc import Mapping, Sequence
from functools import lru_cache, reduce
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, Field, create_model

from quotewire_profiles.base import Profile
from quotewire_schemas.base import JsonObject
from quotewire_schemas.items import AdjudicationVerdict, CheckedQuote, Span, Wording
from quotewire_schemas.prompt import Prompt

Said = TypeVar("Said")

_CONTEXT_CHARS = 150
# An item merged from many windows has more quotes than any prompt holds.
MOST_QUOTES = 8


class Verdict(BaseModel, Generic[Said]):
    id: str
    reasoning: str
    verdict: Literal["confirmed", "corrected", "rejected", "duplicate"]
    duplicate_of: str | None = None
    correction: Said | None = None
    form_only: bool | None = None


class Missed(BaseModel, Generic[Said]):
    reasoning: str
    item: Said


class _Review(BaseModel, Generic[Said]):
    verdicts: list[Verdict[Said]]
    missed: list[Missed[Said]] = Field(default_factory=list)


class _Ruling(BaseModel, Generic[Said]):
    reasoning: str
    verdict: AdjudicationVerdict
    wording: Said | None = None
    form_only: bool | None = None


class Group(BaseModel):
    reasoning: str
    ids: list[str]


class DuplicatesReply(BaseModel):
    groups: list[Group]


def _said(profile: Profile, **more: Any) -> Any:
    """The type of an item in a reply: a kind, with the attributes that belong to it."""
    kinds_by_shape: dict[type[BaseModel], list[str]] = {}
    for kind, shape in profile.kinds.items():
        kinds_by_shape.setdefault(shape, []).append(kind)
    one_of: Any = Literal
    choices = [
        create_model(
            f"{shape.__name__}Item", kind=one_of[tuple(kinds)], attributes=(shape, ...), **more
        )
        for shape, kinds in kinds_by_shape.items()
    ]
    return reduce(operator.or_, choices)


@lru_cache(maxsize=128)
def _reply(name: str, generic: Any, profile: Profile, *, with_quotes: bool) -> type[BaseModel]:
    quotes: JsonObject = {"quotes": (list[str], Field(default_factory=list))} if with_quotes else {}
    # A subclass, because the API takes no brackets in a schema's name.
    reply: type[BaseModel] = create_model(name, __base__=generic[_said(profile, **quotes)])
    return reply


def show_item(item: Wording, texts: Mapping[str, str], shown: Sequence[Span]) -> JsonObject:
    """An item as a second model sees it: with nothing of the conversation that it came from."""
    chosen, more = item.quotes, {}
    if len(chosen) > MOST_QUOTES:
        more = {"quotes_not_shown": len(chosen) - MOST_QUOTES}
        chosen = sorted(chosen, key=lambda quote: _distance(quote, shown))[:MOST_QUOTES]
    quotes = [_show_quote(quote, texts, shown) for quote in chosen]
    return {"kind": item.kind, "attributes": item.attributes, "quotes": quotes, **more}


def _distance(quote: CheckedQuote, shown: Sequence[Span]) -> int:
    """Quotes in the passages come first, then failed ones, then those that stand elsewhere."""
    span = quote.span
    return 1 if span is None else 0 if any(window.holds(span) for window in shown) else 2


def _show_quote(quote: CheckedQuote, texts: Mapping[str, str], shown: Sequence[Span]) -> object:
    span = quote.span
    if span is None:
        return {"text": quote.text, "found": False}
    if not quote.repaired and any(window.holds(span) for window in shown):
        return quote.text
    around = texts[span.source][max(0, span.start - _CONTEXT_CHARS) : span.end + _CONTEXT_CHARS]
    return {"text": quote.text, "context": " ".join(around.split())}


def review_prompt(
    profile: Profile,
    *,
    source: str = "",
    text: str = "",
    items: Sequence[JsonObject] = (),
    judge: Sequence[str] = (),
    originals: Sequence[str] = (),
    find_missed: bool = True,
) -> Prompt[Any]:
    return profile.render_prompt(
        "review",
        _reply("ReviewReply", _Review, profile, with_quotes=True),
        kinds=list(profile.kinds),
        source=source,
        text=text,
        items=items,
        judge=judge,
        originals=originals,
        find_missed=find_missed,
    )


def duplicates_prompt(profile: Profile, lines: Sequence[str]) -> Prompt[DuplicatesReply]:
    return profile.render_prompt("duplicates", DuplicatesReply, lines=lines)


def adjudication_prompt(
    profile: Profile, passages: Sequence[JsonObject], case: JsonObject
) -> Prompt[Any]:
    return profile.render_prompt(
        "adjudication",
        _reply("RulingReply", _Ruling, profile, with_quotes=False),
        kinds=list(profile.kinds),
        passages=passages,
        case=case,
    )
