"""One set of roles from the readings of several windows and passes."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from quotewire_profiles.base import Reading, joint_origin
from quotewire_profiles.roles.ids import snake_case, unused
from quotewire_schemas.base import JsonObject
from quotewire_schemas.items import Item, Quote

_ORDERED = ("hierarchical", "handoff")


@dataclass
class _Role:
    id: str
    mentions: list[Item] = field(default_factory=list)
    readings: set[int] = field(default_factory=set)


def plain_name(name: str) -> str:
    return snake_case(name).removeprefix("the_")


def merge_readings(readings: Sequence[Reading]) -> Reading:
    cast = _Cast()
    local_ids: list[dict[str, str]] = [{} for _ in readings]
    for index, reading in enumerate(readings):
        for item in reading.items:
            if item.kind == "role":
                role = cast.place(item, index)
                local_ids[index].setdefault(snake_case(item.attributes["id"]), role.id)
    roles = cast.roles.values()
    # A window may name a role that only another window describes.
    any_ids = {plain_name(m.attributes["name"]): r.id for r in roles for m in r.mentions}
    any_ids |= {own: merged for ids in reversed(local_ids) for own, merged in ids.items()}

    relationships: dict[tuple[object, ...], list[Item]] = {}
    for reading, ids in zip(readings, local_ids, strict=True):
        seen: Counter[tuple[object, ...]] = Counter()
        for item in reading.items:
            if item.kind == "relationship":
                own = map(snake_case, item.attributes["role_ids"])
                named = [ids.get(name) or any_ids.get(name, name) for name in own]
                kind = item.attributes["relationship_type"]
                key = (kind, *(named if kind in _ORDERED else sorted(named)))
                seen[key] += 1  # Two alike in one reply were meant as two.
                renamed = item.model_copy(
                    update={"attributes": item.attributes | {"role_ids": named}}
                )
                relationships.setdefault((*key, seen[key]), []).append(renamed)

    items = [_join(role.mentions, _role_attributes(role)) for role in roles]
    items += [_join(group, group[0].attributes) for group in relationships.values()]
    return Reading(items, _findings(readings))


class _Cast:
    """The roles so far, indexed by all that could make a new mention one of them."""

    def __init__(self) -> None:
        self.roles: dict[str, _Role] = {}
        self._by_name: dict[str, _Role] = {}
        self._by_clue: dict[str, list[_Role]] = {}

    def place(self, item: Item, reading: int) -> _Role:
        name, own_id = plain_name(item.attributes["name"]), snake_case(item.attributes["id"])
        clues = [own_id, *sorted(_names(item))]
        # One reply tells its own roles apart, so only other replies' can be another name for it.
        alike = (
            role
            for clue in clues
            for role in self._by_clue.get(clue, ())
            if reading not in role.readings and _is_alias(item, role.mentions[0])
        )
        role = self._by_name.get(name) or next(alike, None)
        if role is None:
            role = _Role(unused(own_id, self.roles))
            self.roles[role.id] = role
            for clue in clues:
                self._by_clue.setdefault(clue, []).append(role)
        self._by_name[name] = role
        role.mentions.append(item)
        role.readings.add(reading)
        return role


def _names(item: Item) -> set[str]:
    return {plain_name(n) for n in re.split(r"/|\bor\b", item.attributes["name"]) if n.strip()}


def _is_alias(one: Item, other: Item) -> bool:
    names = [item.attributes["name"] for item in (one, other)]
    fewer, more = sorted((set(plain_name(name).split("_")) for name in names), key=len)
    same_id = snake_case(one.attributes["id"]) == snake_case(other.attributes["id"])
    return bool(_names(one) & _names(other)) or (same_id and fewer <= more)


def _role_attributes(role: _Role) -> JsonObject:
    # Windows add duties to each other. Passes word the same duties anew, so the fullest one counts.
    by_pass: dict[int, dict[str, JsonObject]] = {}
    for mention in role.mentions:
        duties = by_pass.setdefault(mention.origin.passes[0], {})
        for duty in mention.attributes["responsibilities"]:
            key = duty["summary"] if len(role.mentions) > 1 else duty["summary"] + duty["detail"]
            duties.setdefault(snake_case(key), duty)
    all_said = [mention.attributes for mention in role.mentions]
    return max(all_said, key=lambda said: len(said["responsibilities"])) | {
        "id": role.id,
        "responsibilities": list(max(by_pass.values(), key=len).values()),
        "source": "explicit" if any(s["source"] == "explicit" for s in all_said) else "inferred",
        "confidence": round(fmean(said["confidence"] for said in all_said), 4),
    }


def _join(mentions: Sequence[Item], attributes: JsonObject) -> Item:
    quotes: dict[str, Quote] = {}
    for mention in mentions:
        for quote in mention.quotes:
            quotes.setdefault(" ".join(quote.text.split()), quote)
    return mentions[0].model_copy(
        update={
            "attributes": attributes,
            "origin": joint_origin(mentions),
            "quotes": list(quotes.values()),
        }
    )


def _findings(readings: Sequence[Reading]) -> JsonObject:
    # "No roles here" is no remark on a document that has roles elsewhere.
    telling = [r.findings for r in readings if r.items] or [r.findings for r in readings]
    methods = (f["assignment_method"] for f in (r.findings for r in readings))
    notes = list(dict.fromkeys(f["extraction_notes"] for f in telling if f["extraction_notes"]))
    has_items = any(reading.items for reading in readings)
    return {
        "document_type": _commonest(f["document_type"] for f in telling),
        "assignment_method": _commonest(m for m in methods if m != "unspecified") or "unspecified",
        "confidence": round(fmean(f["confidence"] for f in telling), 4),
        "extraction_notes": " ".join(notes if has_items else notes[:1]) or None,
    }


def _commonest(values: Iterable[str]) -> str:
    return next((value for value, _ in Counter(values).most_common(1)), "")
