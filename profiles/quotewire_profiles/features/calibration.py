"""Scores set-ups against a reference set, given which statements match. Pure."""

from collections.abc import Sequence

from pydantic import BaseModel

from quotewire_profiles.measures import measure
from quotewire_profiles.prompts import Prompts
from quotewire_schemas.messages import DocumentCompleted
from quotewire_schemas.prompt import Prompt
from quotewire_schemas.provenance import ModelUse
from quotewire_schemas.records import Calibration, Ratio, SetupScore, StatementMatch


class MatchEntry(BaseModel):
    candidate: str
    reasoning: str
    references: list[str]


class MatchingReply(BaseModel):
    matches: list[MatchEntry]


def matching_prompt(
    prompts: Prompts, references: Sequence[str], candidates: Sequence[str]
) -> Prompt[MatchingReply]:
    return prompts.render("matching", MatchingReply, references=references, candidates=candidates)


def score_setup(
    name: str, run: DocumentCompleted, references: Sequence[str], matches: list[StatementMatch]
) -> SetupScore:
    found = {reference for match in matches for reference in match.references}
    uses = run.provenance.models
    is_counted = not any(use.calls_without_usage for use in uses)
    is_priced = is_counted and all(use.cost is not None for use in uses)
    tokens = sum((use.prompt_tokens or 0) + (use.completion_tokens or 0) for use in uses)
    return SetupScore(
        name=name,
        run_id=run.run_id,
        models=uses,
        recall=Ratio.of(len(found), len(references)),
        precision=Ratio.of(sum(bool(match.references) for match in matches), len(matches)),
        verbatim_failures=measure([run]).verbatim_failures,
        tokens=tokens if is_counted else None,
        cost=sum(use.cost or 0 for use in uses) if is_priced else None,
        missed_references=[reference for reference in references if reference not in found],
        matches=matches,
    )


def compare(scores: Sequence[SetupScore], *, margin: float, matcher: ModelUse) -> Calibration:
    best = max(scores, key=_recall)
    setups = [
        score.model_copy(update={"below_margin": round(_recall(best) - _recall(score), 9) > margin})
        for score in scores
    ]
    advice = [
        f"{setup.name} finds {_recall(setup):.1%}, more than {margin * 100:g} points below "
        f"{best.name} at {_recall(best):.1%}. Use the stronger set-up."
        for setup in setups
        if setup.below_margin
    ]
    close = [setup for setup in setups if not setup.below_margin]
    # Tokens of different models cost different amounts, so only prices can outrank recall.
    if len(close) > 1 and all(setup.cost is not None for setup in close):
        chosen, why = (
            min(close, key=lambda setup: setup.cost or 0),
            "the cheapest within the margin",
        )
    else:
        chosen, why = best, "the highest recall" if len(scores) > 1 else "the only set-up given"
    advice.append(f"Recommended: {chosen.name} ({why}).")
    return Calibration(
        margin=margin, recommended=chosen.name, advice=advice, matcher=matcher, setups=setups
    )


def _recall(score: SetupScore) -> float:
    return score.recall.value or 0
