"""Role ids: snake_case, unique, and still valid after review has changed the roles."""

import re
import unicodedata
from collections.abc import Container, Sequence
from functools import lru_cache

from quotewire_schemas.items import LEFT_OUT, RuledItem


@lru_cache(maxsize=1024)
def snake_case(text: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", text))
    return "_".join(re.findall(r"[^\W_]+", spaced.casefold())) or "role"


def unused(wanted: str, taken: Container[str]) -> str:
    candidate, number = wanted, 1
    while candidate in taken:
        number += 1
        candidate = f"{wanted}_{number}"
    return candidate


class RoleIds:
    """The ids of the roles that stand, and where each id that was ever used now points."""

    def __init__(self, items: Sequence[RuledItem]) -> None:
        roles = [item for item in items if item.kind == "role"]
        self.of_item: dict[str, str] = {}
        self._current: dict[str, str] = {}
        for role in roles:
            if role.outcome not in LEFT_OUT:
                own = unused(snake_case(role.attributes["id"]), self._current)
                self.of_item[role.id] = self._current[own] = own
        for role in roles:
            is_duplicate = role.outcome == "duplicate" and role.review is not None
            successor = role.review.duplicate_of if is_duplicate and role.review else role.id
            if successor in self.of_item:
                for wording in (role, role.original):
                    if wording and wording.kind == "role":
                        former = snake_case(wording.attributes["id"])
                        self._current.setdefault(former, self.of_item[str(successor)])

    def named_by(self, relationship: RuledItem) -> list[str]:
        named = map(snake_case, relationship.attributes["role_ids"])
        return list(dict.fromkeys(self._current.get(name, name) for name in named))

    def dangling_in(self, relationship: RuledItem) -> list[str]:
        return [name for name in self.named_by(relationship) if name not in self._current]
