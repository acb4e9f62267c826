"""Which of several items that say the same stays. Pure."""

from collections.abc import Iterable, Mapping, Sequence

from quotewire_profiles.base import Profile
from quotewire_schemas.items import CheckedItem, Review, Wording


def best_wording(item: CheckedItem) -> Wording:
    correction = item.review.correction if item.review else None
    if correction is None:
        return item
    return correction.model_copy(update={"quotes": item.quotes})


def candidates(items: Iterable[CheckedItem], *, keep_failed_quotes: bool) -> list[CheckedItem]:
    """Items that may reach the result, those surest to do so first: they stand for the rest."""
    order = {None: 0, "confirmed": 0, "corrected": 1, "unanswered": 2, "missed": 3}
    ranked = [
        (not item.is_grounded, order[verdict], index, item)
        for index, item in enumerate(items)
        if (verdict := item.review.verdict if item.review else None) in order
        and (item.is_grounded or (keep_failed_quotes and item.origin.by == "extractor"))
    ]
    return [entry[-1] for entry in sorted(ranked, key=lambda entry: entry[:3])]


def identical(items: Sequence[CheckedItem], profile: Profile) -> dict[str, Review]:
    """By their own words: a correction is only a proposal until the adjudicator has seen it."""
    first: dict[str, str] = {}
    found = {}
    for item in candidates(items, keep_failed_quotes=profile.policy.keep_failed_quotes):
        original = first.setdefault(profile.identity(item), item.id)
        if original != item.id:
            reasoning = f"It repeats {original}."
            found[item.id] = Review(
                verdict="duplicate", by="rule", reasoning=reasoning, duplicate_of=original
            )
    return found


def first_of_each_circle(verdicts: Mapping[str, Review]) -> set[str]:
    firsts = set()
    for name in verdicts:
        path = _chain(name, verdicts)
        last = verdicts.get(path[-1])
        if last and last.duplicate_of in path:
            firsts.add(min(path[path.index(last.duplicate_of) :], key=lambda n: (len(n), n)))
    return firsts


def with_verdicts(items: Sequence[CheckedItem], new: Mapping[str, Review]) -> list[CheckedItem]:
    """Each duplicate points to the item that stays, and hands it the passes that it came from."""
    verdicts = {item.id: item.review for item in items if item.review} | dict(new)
    keeper = {item.id: _chain(item.id, verdicts)[-1] for item in items}
    passes = {item.id: set(item.origin.passes) for item in items}
    for item in items:
        passes[keeper[item.id]].update(item.origin.passes)
    judged = []
    for item in items:
        review = verdicts.get(item.id)
        if review and review.duplicate_of:
            review = review.model_copy(update={"duplicate_of": keeper[item.id]})
        origin = item.origin.model_copy(update={"passes": sorted(passes[item.id])})
        judged.append(item.model_copy(update={"review": review, "origin": origin}))
    return judged


def _chain(name: str, verdicts: Mapping[str, Review]) -> list[str]:
    path = [name]
    while (review := verdicts.get(path[-1])) and review.duplicate_of not in (None, *path):
        path.append(str(review.duplicate_of))
    return path
