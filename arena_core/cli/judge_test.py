"""arena models test-judge."""

from typing import Any, get_args

import click

from arena_core.cli import output
from arena_core.cli.budget import spending
from arena_core.domain.contestant import LEVELS
from arena_core.errors import NotFound
from arena_core.i18n import Language, _


@click.command("test-judge", help=_("Learn whether a judge catches planted errors."))
@click.argument("model")
@click.option("--effort", type=click.Choice(LEVELS), help=_("Think level: off to max."))
@click.option("--cases", type=click.Choice(get_args(Language)), help=_("The cases’ language."))
@click.option("--lgpd-area", metavar="AREA", help=_("Enforce an area of arena lgpd."))
@click.option("--last", is_flag=True, help=_("Show its last result and spend nothing."))
@spending
def test_judge(model: str, **given: Any) -> int:
    from arena_core.cli import side_job
    from arena_core.services import judge_tests, key_file, tested_judges

    test = judge_tests.wanted(model, given["effort"], given["cases"], given["lgpd_area"])
    if given["last"]:
        if not (found := tested_judges.last(test)):
            raise NotFound(
                _(
                    "{model} has not been tested in this language, at this think level and with "
                    "today's instructions.",
                    model=model,
                )
            )
        output.result(found.to_dict(), repr(found))
        return 0
    plan = judge_tests.plan(test, key_file.find(output.options.key))
    if not (ended := side_job.carry_out(plan, judge_tests.start, given)):
        return 0
    job, terms = ended
    found = tested_judges.get(job.id)
    return side_job.conclude(job, found.to_dict() | terms, repr(found))
