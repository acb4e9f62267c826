"""Keeps duplicates true to the rulings: nothing is lost with them, nothing stands twice. Pure."""

from collections.abc import Mapping, Sequence

from quotewire_adjudicate.rules import ruled
from quotewire_profiles.base import Profile
from quotewire_schemas.items import LEFT_OUT, CheckedItem, Review, RuledItem, Wording


def _keeper_of(item: CheckedItem) -> str | None:
    return item.review.duplicate_of if item.review else None


def orphans(items: Sequence[RuledItem], profile: Profile) -> list[CheckedItem]:
    """Duplicates of rejected items, as cases of their own. The fault may not be theirs.

    One with the very words and evidence of a judged item needs no second ruling.
    """

    def case(item: Wording) -> tuple[object, ...]:
        quotes = ((quote.source, quote.start, quote.text) for quote in item.quotes)
        return profile.identity(item), *quotes

    rejected = {item.id: item for item in items if item.outcome == "rejected"}
    seen = set(map(case, rejected.values()))
    found = []
    for item in items:
        if (keeper := _keeper_of(item)) in rejected and case(item) not in seen:
            seen.add(case(item))
            review = Review(
                verdict="missed" if item.origin.by == "reviewer" else "unanswered",
                by="rule",
                reasoning=f"It was taken for a duplicate of {keeper}, which was rejected.",
            )
            found.append(CheckedItem(**dict(item) | {"review": review}))
    return found


def with_heirs(
    items: Sequence[RuledItem], judged_orphans: Sequence[RuledItem], profile: Profile
) -> list[RuledItem]:
    """The best orphan of each rejected item takes its place. The others stay duplicates."""
    known = {item.id: item for item in items}
    heirs: dict[str, str] = {}
    for orphan in sorted(judged_orphans, key=lambda orphan: _rank(orphan, profile)):
        keeper = str(_keeper_of(known[orphan.id]))
        if orphan.outcome == "rejected" or keeper in heirs:
            ruling = {"adjudication": orphan.adjudication}
            known[orphan.id] = known[orphan.id].model_copy(update=ruling)
        else:
            heirs[keeper], known[orphan.id] = orphan.id, orphan
    return _handed_over(list(known.values()), heirs)


def without_repeats(items: Sequence[RuledItem], profile: Profile) -> list[RuledItem]:
    """Rulings can make two items the same. The surer one stays."""
    first: dict[str, str] = {}
    keepers: dict[str, str] = {}
    standing = (item for item in items if item.outcome not in LEFT_OUT)
    for item in sorted(standing, key=lambda item: _rank(item, profile)):
        if (keeper := first.setdefault(profile.identity(item), item.id)) != item.id:
            keepers[item.id] = keeper
    marked = [_repeat(item, keepers[item.id]) if item.id in keepers else item for item in items]
    return _handed_over(marked, keepers)


def _rank(item: RuledItem, profile: Profile) -> tuple[bool, ...]:
    return item.ruled_by != "owner", not profile.in_result(item), not item.is_grounded


def _repeat(item: RuledItem, keeper: str) -> RuledItem:
    why = f"As ruled, it repeats {keeper}."
    review = Review(verdict="duplicate", by="rule", reasoning=why, duplicate_of=keeper)
    return ruled(item, "duplicate", "rule", why, review=review)


def _handed_over(items: list[RuledItem], successors: Mapping[str, str]) -> list[RuledItem]:
    """A successor gets the duplicates and the passes of the item that it replaces."""
    known = {item.id: item for item in items}
    for former, name in successors.items():
        origin = known[name].origin
        passes = sorted({*origin.passes, *known[former].origin.passes})
        origin = origin.model_copy(update={"passes": passes})
        known[name] = known[name].model_copy(update={"origin": origin})
    for name, item in known.items():
        if item.review and (successor := successors.get(str(item.review.duplicate_of))):
            review = item.review.model_copy(update={"duplicate_of": successor})
            known[name] = item.model_copy(update={"review": review})
    return list(known.values())
