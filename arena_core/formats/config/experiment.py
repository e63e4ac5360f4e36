"""From a config's fields to the Experiment that they mean. Each mode's defaults are here."""

from arena_core.domain.contestant import RECORDED, Contestant, is_model
from arena_core.domain.experiment import (
    CURRENT_ID,
    Comparison,
    Experiment,
    Generation,
    Limits,
    Rewriting,
    Training,
)
from arena_core.domain.goal import Goal
from arena_core.domain.scenario_kinds import kinds_to_write
from arena_core.domain.standard import Finals, Standard
from arena_core.domain.techniques import techniques
from arena_core.formats.config.fields import DEFAULT_TECHNIQUES, ConfigFields


def experiment_of(config: ConfigFields) -> Experiment:
    build = {"compare": _of_models, "variation": _of_prompts, "training": _of_training}
    contestants, standard, strategy = build[config.mode](config)
    customers = (config.user_model_id, *config.judge_model_ids, config.datagen_model_id)
    return Experiment(
        theme=config.theme,
        given=tuple(config.given),
        generation=_generation(config),
        contestants=tuple(_with_current(config, contestants)),
        standard=standard,
        strategy=strategy,
        limits=Limits(
            timeout_ms=config.timeout_ms,
            answer_tokens=config.max_output_tokens,
            budget_usd=config.budget_usd,
            price_cap=config.max_price_per_m_tok,
            compliance=config.compliance,
            tool_steps=config.max_tool_steps,
            reuse=config.reuse,
        ),
        tools=tuple(config.tools or ()),
        customer_model=next(filter(None, customers), None),
    )


def _with_current(config: ConfigFields, field: list[Contestant]) -> list[Contestant]:
    current = _named(config, field) if config.mode != "training" else None
    if not current:
        return field
    if config.mode == "compare":  # there the first is the original only for want of a current one
        field = [one.changed(is_original=one is current or None) for one in field]
    return [one.changed(margin=config.margin) if one.id == current.id else one for one in field]


def _named(config: ConfigFields, field: list[Contestant]) -> Contestant | None:
    """By its id, its label or its model, whichever first names only one."""
    same_model = [one for one in field if one.model_id == config.current]
    matches = (
        [one for one in field if one.id == config.current],
        [one for one in field if one.label == config.current],
        same_model,
        [one for one in same_model if one.system_prompt == config.base],
    )
    return next((found[0] for found in matches if len(found) == 1), None)


Parts = tuple[list[Contestant], Standard, Comparison | Training]


def _of_models(config: ConfigFields) -> Parts:
    standard = _standard(config, references=not config.competitor_model_ids, finals=True)
    return _models(config), standard, _comparison(config)


def _of_prompts(config: ConfigFields) -> Parts:
    rewriting = _rewriting(config, DEFAULT_TECHNIQUES)
    strategy = _comparison(config, rewriting if rewriting.techniques else None)
    return _prompts(config, rewriting), _standard(config, references=True, finals=True), strategy


def _comparison(config: ConfigFields, rewriting: Rewriting | None = None) -> Comparison:
    raced = config.strategy == "race"
    return Comparison(raced, rewriting, thrifty=raced and config.thrifty)


def _of_training(config: ConfigFields) -> Parts:
    rewriting = _rewriting(config, tuple(techniques()))
    goal = Goal(config.margin, config.contestant_model_id or "", rewriting.current.model_id)
    strategy = Training(
        rewriting=rewriting,
        rounds=config.iterations,
        min_gain=config.min_gain,
        holdout_ratio=config.holdout_ratio,
        patience=config.patience,
        reads_failures=config.feedback_driven,
        thrifty=config.thrifty,
        goal=None if config.aim == "better" else goal,
    )
    # Its verdicts must stand alone, to be carried from one round to the next.
    standard = _standard(config, references=True, finals=False, listwise=False)
    return _prompts(config, rewriting), standard, strategy


def _models(config: ConfigFields) -> list[Contestant]:
    def contestant(id: str, label: str, model: str) -> Contestant:
        if not is_model(model):
            return Contestant(id=id, label=label, model_id=model, repeats=_repeats(config, model))
        return Contestant(
            id=id,
            label=label,
            model_id=model,
            system_prompt=config.base,
            temperature=config.temperature,
            reasoning_level=config.levels.competitor,
            repeats=_repeats(config, model),
        )

    field = [contestant(id, id, id) for id in config.competitor_model_ids or ()]
    for entry in config.competitor_configs or ():
        own = entry.model_dump(exclude={"model_id", "label"}, exclude_none=True)
        if isinstance(entry.fitted, list):
            own["fitted"] = not {*entry.fitted}.isdisjoint(one.mark for one in config.given) or None
        if not field:
            own["is_original"] = True
        field.append(contestant(entry.id, entry.name, entry.model_id).changed(**own))
    return field


def _repeats(config: ConfigFields, model: str) -> int | None:
    """A recorded answer was given once. Grading it again would make it look steady."""
    return config.repeats if config.repeats > 1 and not model.startswith(RECORDED) else None


def _prompts(config: ConfigFields, rewriting: Rewriting) -> list[Contestant]:
    own = [
        rewriting.contestant(f"m{i}", variant.label, variant.system_prompt)
        for i, variant in enumerate(config.manual_variants or ())
    ]
    return own if rewriting.drafts else [rewriting.current, *own]


def _rewriting(config: ConfigFields, usual: tuple[str, ...]) -> Rewriting:
    current = Contestant(
        id=CURRENT_ID,
        label="Original",
        model_id=config.cheaper_model or config.contestant_model_id or "",
        system_prompt=config.base,
        is_original=True,
        temperature=config.temperature or 0,
        repeats=_repeats(config, config.contestant_model_id or ""),
        reasoning_level=config.levels.competitor,
    )
    chosen = usual if config.technique_ids is None else tuple(dict.fromkeys(config.technique_ids))
    writers = (config.optimizer_model_id, config.datagen_model_id, *config.judge_model_ids)
    return Rewriting(
        current=current,
        model=next(filter(None, writers), ""),
        level=config.levels.rewriter,
        techniques=chosen if config.prompt_optimization else (),
        techniques_chosen=config.technique_ids is not None,
        keep_passages=tuple(config.keep_passages or ()),
        max_chars=config.max_prompt_chars,
    )


def _generation(config: ConfigFields) -> Generation | None:
    if not config.to_generate:
        return None
    return Generation(
        count=config.to_generate,
        model=config.datagen_model_id or "",
        level=config.levels.datagen,
        brief=config.scenario_brief,
        like_given=config.like_given,
        kinds=kinds_to_write(config.scenario_kind, config.given if config.like_given else ()),
    )


def _standard(
    config: ConfigFields, *, references: bool, finals: bool, listwise: bool = True
) -> Standard:
    """`references` and `finals` are the mode's defaults, which the config may overrule."""
    checks, judges = tuple(config.checks or ()), tuple(config.judge_model_ids)
    house_rules, criteria = (config.house_rules or "").strip(), tuple(config.criteria or ())
    if not judges:
        return Standard(checks, house_rules=house_rules, criteria=criteria)
    if config.reference_judging is not None:
        references = config.reference_judging
    if config.duels is not None:
        finals = config.duels
    held = finals and config.finalists >= 2
    return Standard(
        checks=checks,
        judges=judges,
        level=config.levels.judge,
        reference_writer=(config.reference_model_id or judges[0]) if references else None,
        listwise_passes=config.judge_passes if listwise and not (references or criteria) else 0,
        house_rules=house_rules,
        criteria=criteria,
        guidance=(config.guidance or "").strip(),
        finals=Finals(config.finalists, config.duel_shortcut) if held else None,
    )
