"""What the extractor is asked to reply."""

from typing import Literal

from pydantic import BaseModel, Field

from quotewire_profiles.base import Words
from quotewire_schemas.results import AssignmentMethod, RelationshipType, Responsibility


class RoleAttributes(BaseModel):
    id: Words
    name: Words
    description: str
    responsibilities: list[Responsibility]
    source: Literal["explicit", "inferred"]
    confidence: float = Field(ge=0, le=1)


class RelationshipAttributes(BaseModel):
    role_ids: list[str]
    relationship_type: RelationshipType
    detail: str


class SupportingQuote(BaseModel):
    text: str
    location: str | None = None


class RoleEntry(RoleAttributes):
    supporting_quotes: list[SupportingQuote]


class RelationshipEntry(RelationshipAttributes):
    supporting_quotes: list[SupportingQuote]


class StructureEntry(BaseModel):
    assignment_method: AssignmentMethod
    relationships: list[RelationshipEntry]
    confidence: float = Field(ge=0, le=1)


class RolesReply(BaseModel):
    document_type: str
    roles: list[RoleEntry]
    role_structure: StructureEntry
    extraction_notes: str | None = None
