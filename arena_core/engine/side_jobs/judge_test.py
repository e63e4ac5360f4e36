"""A job that has a judge grade the planted cases, as it would grade a run's answers. It reuses no
verdict, since the model behind an id may have changed."""

from arena_core.domain.call import Failure, Reply, digest
from arena_core.domain.judge_test import AUTHOR, GradedCase, JudgeTest
from arena_core.domain.transcript import Transcript
from arena_core.engine.budget import CallGroup
from arena_core.engine.context import Context
from arena_core.engine.graders.judge import Judge
from arena_core.engine.sweep import sweep
from arena_core.store.judge_tests import CASES


def fingerprint(test: JudgeTest) -> str:
    """The same for two tests only if they ask the judge just the same."""
    grader = Judge(test.experiment)
    asks = [grader.ask(test.model, case.scenario, case.answer) for case in test.cases]
    return digest([(ask.key, ask.schema) for ask in asks])


def ungraded(test: JudgeTest) -> list[GradedCase]:
    return [GradedCase(**dict(case)) for case in test.cases]


async def try_judge(context: Context, test: JudgeTest) -> None:
    grader, cases = Judge(test.experiment), ungraded(test)
    rows = context.rows(context.job.id)

    async def step(position: int, group: CallGroup) -> None:
        case = cases[position]
        answers = {AUTHOR: Transcript.of(Reply(case.answer))}
        found = await grader.grade(case.scenario, answers, context.caller(group))
        if isinstance(grade := found.grades[AUTHOR], Failure):
            context.gaps.append(grade)
            cases[position] = case.changed(failure=grade.kind, reason=grade.detail)
        else:
            cases[position] = case.changed(verdict=grade.verdict, reason=grade.explanation)
        context.note(CASES, cases)
        rows.scenario_finished(position)

    await sweep(context, context.job.id, range(len(cases)), step, calls_each=1)
    if len(context.gaps) == len(cases):
        raise context.stop_for_gaps()
