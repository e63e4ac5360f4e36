"""From a job's bill to its estimate: less what it will reuse, and narrowed by history."""

from dataclasses import replace

from sqlmodel import Session

from arena_core.domain.call import ROLES, digest
from arena_core.domain.experiment import Comparison, Experiment, Training
from arena_core.domain.usage import COMPARISON, EXTENDED, RACED, TRAINING, Basis, Quote, Span, Work
from arena_core.engine.estimating import history
from arena_core.engine.estimating.estimate import Estimate, assumptions
from arena_core.engine.prices import HIGH, LIKELY, Bill
from arena_core.engine.reuse import DAYS
from arena_core.gateway.catalogue import is_demo
from arena_core.gateway.gateway import Gateway
from arena_core.store import usage
from arena_core.store.database import reading
from arena_core.store.usage import QUOTE, USED, Past

_OPENING_CHARS = 200


def estimated(
    experiment: Experiment, gateway: Gateway, bill: Bill, spared: Bill, course: str
) -> tuple[Estimate, Quote]:
    work = Work(_subject(experiment), _prompts(experiment), course or _course(experiment))
    with reading() as db:
        past = usage.past(db, work.subject, simulated=any(map(is_demo, gateway.models)))
    lately = any(one.quote.work.subject == work.subject and one.days_ago < DAYS for one in past)
    work = replace(work, again=lately and experiment.limits.reuse)
    quote = history.quote(bill.less(spared), work, gateway.address, past)
    afresh = history.quote(bill, work, gateway.address, past) if spared else quote
    low, point, high = history.cost(quote.lines).tolist()
    assumed, whole, typical = assumptions(experiment, bill), history.cost(afresh.lines), bill.total
    # Lengths may leave all history behind, and what was to be reused may be deleted. So history
    # can only widen the room that a budget leaves, and early ends do not offset dear calls.
    dearer = sum(one.calls.likely * one.expected_usd.likely for one in afresh.lines)
    most = max(whole[HIGH], typical[HIGH] * max(1, dearer / (typical[LIKELY] or 1)))
    estimate = Estimate(
        low=low,
        point=point,
        high=high,
        most=most,
        by_role={
            role: history.cost([one for one in quote.lines if one.line.role == role])[LIKELY]
            for role in ROLES
        },
        per_iteration=point / assumed["iterations"],
        unpriced_model_ids=[id for id, model in gateway.models.items() if not model.priced],
        assumptions=assumed | {"lowFactor": round(low / high, 2) if high else 1},
        reused_usd=max(0, whole[LIKELY] - point) if spared else None,
        basis=_basis(quote, past),
    )
    return estimate, quote


def keep(db: Session, job_id: str, quote: Quote) -> None:
    """As the job starts. A resumed job keeps its first quote, and an addition is added to it."""
    if not (first := QUOTE.of(db, job_id)):
        if not USED.of(db, job_id):
            db.add(QUOTE.row(job_id, quote))
    elif quote.work.course == EXTENDED:
        made = {one.line: one.calls for one in USED.of(db, job_id) or ()}
        lines = {one.line: one for one in (*quote.lines, *first.lines)}
        more = {one.line: one.expected_calls for one in quote.lines}
        for line, one in lines.items():
            calls = Span(*(made.get(line, 0) + n for n in more.get(line, (0, 0, 0))))
            lines[line] = replace(one, calls=calls, expected_calls=calls)
        work = replace(first.work, course=EXTENDED)
        db.merge(QUOTE.row(job_id, Quote(work, tuple(lines.values()))))


def _subject(experiment: Experiment) -> str:
    """The least of the scenarios' digests mostly stays the same when a few are added or edited."""
    each = (digest(one.question, one.product_context[:_OPENING_CHARS]) for one in experiment.given)
    return digest(experiment.theme, min(each, default=""))


def _prompts(experiment: Experiment) -> str:
    standard = experiment.standard
    return digest(
        sorted({one.system_prompt or "" for one in experiment.tested}),
        experiment.techniques,
        experiment.limits.answer_tokens,
        (standard.house_rules, standard.guidance, len(standard.criteria)),
    )


def _course(experiment: Experiment) -> str:
    """Its kind of run, and whatever else it has that adds calls or spares them."""
    plan, given = experiment.strategy, experiment.given
    generated = experiment.generation.kinds if experiment.generation else ()
    has = {
        TRAINING if isinstance(plan, Training) else COMPARISON: True,
        RACED: isinstance(plan, Comparison) and plan.raced,
        "thrifty": plan.thrifty,
        "replacing": experiment.current,
        "shortening": isinstance(plan, Training) and plan.shortens,
        "customers": any(one.user for one in given) or "simulated" in generated,
        "tools": experiment.tools or any(one.tools for one in given),
        "checks": experiment.standard.checks or any(one.checks for one in given),
    }
    return " ".join(name for name, found in has.items() if found)


def _basis(quote: Quote, past: list[Past]) -> Basis:
    earlier = history.precedents(quote, past)
    works = {(job.quote.work.subject, job.quote.work.prompts) for job, _used in earlier}
    seen = {used.line for _job, used in earlier}
    unseen = (one.line.model for one in quote.lines if one.line not in seen and one.usd.likely)
    return Basis(
        jobs=len({job.id for job, _used in earlier}),
        calls=sum(used.measured for _job, used in earlier),
        same_work=(quote.work.subject, quote.work.prompts) in works,
        unseen_model_ids=tuple(dict.fromkeys(unseen)),
    )
