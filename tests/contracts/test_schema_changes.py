"""Each kind of change, planted in a model or a real schema."""

import copy
from typing import Literal

import pytest
from pydantic import BaseModel, Field, create_model

from tools.contracts.compatibility import changes
from tools.contracts.formats import schema_of

FIELDS = {
    "title": (str, ...),
    "size": (int, Field(1, ge=1, le=9)),
    "kind": (Literal["a", "b"], "a"),
    "note": (str | None, Field(None, pattern="^x")),
}


def schema(change, name="Inner"):
    """The fields lie behind a null, a list and a reference, as most real ones do."""
    fields = {field: shape for field, shape in (FIELDS | change).items() if shape}
    outer = create_model("Outer", inner=(list[create_model(name, **fields)] | None, None))
    return as_draft_7(outer)


def as_draft_7(model):
    whole = model.model_json_schema(ref_template="#/definitions/{model}")
    return {"definitions": whole.pop("$defs"), **whole}


def kinds(old, new, **options):
    return {change.kind for change in changes(old, new, **options)}


@pytest.mark.parametrize(
    ("change", "outbound", "inbound"),
    [
        ({"more": (int, 0)}, "additive", "additive"),
        ({"more": (int, ...)}, "breaking", "breaking"),
        ({"title": None}, "breaking", "breaking"),
        ({"note": None}, "breaking", "breaking"),
        ({"title": (int, ...)}, "breaking", "breaking"),
        ({"title": (str | None, ...)}, "breaking", "breaking"),
        ({"title": (str, Field(default_factory=str))}, "breaking", "additive"),
        ({"title": (str, Field(max_length=5))}, "breaking", "breaking"),
        ({"size": (int, Field(ge=1, le=9))}, "breaking", "breaking"),
        ({"size": (int, Field(2, ge=1, le=9))}, "breaking", "breaking"),
        ({"size": (int, Field(1, ge=1, le=8))}, "breaking", "breaking"),
        ({"size": (int, Field(1, ge=2, le=9))}, "breaking", "breaking"),
        ({"size": (int, Field(1, ge=0, le=10))}, "breaking", "additive"),
        ({"size": (int, Field(1, ge=1))}, "breaking", "additive"),
        ({"kind": (Literal["a", "c"], "a")}, "breaking", "breaking"),
        ({"kind": (Literal["a", "b", "c"], "a")}, "breaking", "additive"),
        ({"note": (str | None, Field(None, pattern="^y"))}, "unclassifiable", "unclassifiable"),
        ({"size": (int, Field(1, ge=1, le=9, multiple_of=3))}, "unclassifiable", "unclassifiable"),
    ],
)
def test_a_change_is_sorted_by_its_worst_part(change, outbound, inbound):
    def worst(found):
        return min(found, key=["breaking", "unclassifiable", "additive"].index)

    assert worst(kinds(schema({}), schema(change))) == outbound
    assert worst(kinds(schema({}), schema(change), inbound=True)) == inbound


def test_prose_order_and_class_names_are_no_change():
    reworded = {"title": (str, Field(description="New.")), "kind": (Literal["b", "a"], "a")}
    assert changes(schema({}), schema(reworded, "Renamed")) == []


def test_a_new_option_is_additive_although_it_shows_in_a_default():
    old = schema_of("document.completed.v1")
    new = copy.deepcopy(old)
    new["definitions"]["Options"]["properties"]["more"] = {"type": "integer", "default": 0}
    new["properties"]["options"]["default"]["more"] = 0
    assert kinds(old, new) == {"additive"}
    new["properties"]["options"]["default"]["audit_share"] = 1
    assert "breaking" in kinds(old, new)


def test_a_field_renamed_deep_in_a_real_message_is_named():
    old = schema_of("item.adjudicated.v1")
    new = copy.deepcopy(old)
    quote = new["definitions"]["CheckedQuote"]["properties"]
    quote["begin"] = quote.pop("start")
    [broken] = [change for change in changes(old, new) if change.kind == "breaking"]
    assert str(broken).endswith("/quotes/*/start: the field was removed")


def test_a_new_field_breaks_readers_that_refuse_unknown_ones():
    closed = {"additionalProperties": False, "properties": {}}
    assert kinds(closed, closed | {"properties": {"more": {}}}) == {"breaking"}
    assert kinds({}, {"additionalProperties": False}) == {"unclassifiable"}


def test_a_schema_may_hold_itself():
    class Tree(BaseModel):
        children: list["Tree"]

    assert changes(as_draft_7(Tree), as_draft_7(Tree)) == []
