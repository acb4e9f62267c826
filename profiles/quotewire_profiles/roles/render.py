"""roles.v1 from a run's ruled items."""

from collections import Counter
from pathlib import PurePosixPath
from typing import get_args

from quotewire_profiles.roles.ids import RoleIds
from quotewire_schemas import results
from quotewire_schemas.base import digest
from quotewire_schemas.items import LEFT_OUT, RuledItem, Tier
from quotewire_schemas.messages import DocumentCompleted


def render_roles(run: DocumentCompleted) -> results.RolesResult:
    ids = RoleIds(run.items)
    standing = [item for item in run.items if item.outcome not in LEFT_OUT]
    links = [item for item in standing if item.kind == "relationship"]
    roles = [
        results.Role(
            **item.attributes | {"id": ids.of_item[item.id]}, supporting_quotes=_quotes(item)
        )
        for item in standing
        if item.kind == "role"
    ]
    relationships = [
        results.Relationship(
            **item.attributes | {"role_ids": ids.named_by(item)}, supporting_quotes=_quotes(item)
        )
        for item in links
    ]
    dangling = list(dict.fromkeys(name for item in links for name in ids.dangling_in(item)))
    source = run.provenance.sources[0]
    extractor = next(use for use in run.provenance.models if use.role == "extractor")
    extracted_at = run.provenance.extracted_at or run.created_at
    return results.RolesResult(
        extraction_id=f"ext_{extracted_at:%Y-%m-%d}_{digest(run.run_id)[:8]}",
        source_document=results.SourceDocument(
            filename=PurePosixPath(source.name).name or source.name,
            checksum=source.checksum,
            document_type=run.findings["document_type"],
        ),
        extracted_at=extracted_at.isoformat(timespec="seconds"),
        extractor=results.Extractor(
            model=extractor.model,
            prompt_version=next(v for v in extractor.prompt_versions if "extraction" in v),
        ),
        team_context=run.options.team_context,
        quote_verification=_tally(roles, relationships, dangling),
        roles=roles,
        role_structure=results.RoleStructure(
            assignment_method=run.findings["assignment_method"],
            relationships=relationships,
            confidence=run.findings["confidence"],
        ),
        extraction_notes=_notes(run, has_roles=bool(roles)),
    )


def _quotes(item: RuledItem) -> list[results.RoleQuote]:
    return [
        results.RoleQuote(
            text=q.text, location=q.location, verbatim=q.verbatim, repaired=q.repaired
        )
        for q in item.quotes
    ]


def _notes(run: DocumentCompleted, *, has_roles: bool) -> str | None:
    notes: str | None = run.findings["extraction_notes"]
    if has_roles:
        return notes
    if any(item.kind == "role" for item in run.items):
        return f"No proposed role stood after review. {notes or ''}".strip()
    return notes or "The model found no student roles, and gave no reason."


def _tally(
    roles: list[results.Role], relationships: list[results.Relationship], dangling: list[str]
) -> results.QuoteVerification:
    owned = [(f"role {role.id}", quote) for role in roles for quote in role.supporting_quotes]
    owned += [
        (f"relationship {index}", quote)
        for index, relationship in enumerate(relationships)
        for quote in relationship.supporting_quotes
    ]
    tiers = Counter(quote.verbatim for _, quote in owned)
    return results.QuoteVerification(
        total_quotes=len(owned),
        verbatim_quotes=len(owned) - tiers["hallucinated"],
        hallucinated_quotes=tiers["hallucinated"],
        by_verbatim_tier={tier: tiers[tier] for tier in get_args(Tier)},
        repaired_quotes=sum(quote.repaired for _, quote in owned),
        hallucinated_detail=[
            results.HallucinatedQuote(owner=owner, text=quote.text)
            for owner, quote in owned
            if quote.verbatim == "hallucinated"
        ],
        dangling_role_ids=dangling,
    )
