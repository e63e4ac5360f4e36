"""Step 4: what a good answer is, and who grades it."""

from contextlib import suppress
from functools import partial

import streamlit as st

from arena_core.domain.judge_test import JudgeTest
from arena_core.domain.limits import DEFAULT_OUTPUT_TOKENS
from arena_core.errors import InvalidInput
from arena_core.formats import config_scenarios
from arena_core.i18n import _, number
from arena_core.ui import judge_test
from arena_core.ui.scenarios import try_check
from arena_core.ui.standard import FIELDS, StandardEditor
from arena_core.ui.text import plain
from arena_core.ui.wizard.fields import Fields, bind
from arena_core.ui.wizard.form import Form


def show(fields: Fields) -> None:
    form = fields.form
    st.subheader(_("What is a good answer?"), anchor=False)
    st.caption(_("Optional. With no rules, the judge asks only whether the question was solved."))
    writer = next(iter(form.get("judgeModelIds")), None)
    editor = StandardEditor("wizard_standard", form.get, partial(_put, form))
    editor.show(form.get("basePrompt"), writer, form.compliance)
    fields.problem(*FIELDS)
    with st.expander(_("Who grades the answers"), expanded="judgeModelIds" in fields.problems):
        _graders(fields)
    with st.expander(_("Automatic checks"), expanded=form.checks_only):
        _checks(fields)
    with st.expander(_("Repeats, finals and limits")):
        _limits(fields)
        if not form.checks_only:
            _finals(fields)
    if form.mode == "training":
        with st.expander(_("Training rounds")):
            _training(fields)


def _put(form: Form, name: str, value: object) -> None:
    form.set(name, value or None)
    form.edited = True


def _graders(fields: Fields) -> None:
    form = fields.form
    st.segmented_control(
        _("Who grades the answers"),
        [False, True],
        format_func={False: _("A judge model"), True: _("Checks alone")}.__getitem__,
        required=True,
        label_visibility="collapsed",
        **bind("checks_only", form.checks_only, partial(_choose_grader, form)),
    )
    if form.checks_only:
        fields.problem("judgeModelIds")
    else:
        _judges(fields)


def _choose_grader(form: Form, checks_only: bool) -> None:
    form.checks_only, form.needs_models = checks_only, True


def _referenced(form: Form) -> bool:
    """What RunConfig makes of an unset `referenceJudging`, for a form that may not be valid."""
    return not (form.mode == "compare" and form.get("competitorModelIds"))


def _checks(fields: Fields) -> None:
    example = _("Must contain: opening hours\nMust not contain: I don't know")
    fields.lines("checks", placeholder=example)
    with suppress(InvalidInput):  # which the step shows as a problem
        for notice in config_scenarios.read_checks(fields.form.get("checks") or (), "checks")[1]:
            st.warning(plain(notice))
    try_check.box("wizard_try")


def _judges(fields: Fields) -> None:
    form = fields.form
    fields.several_models("judgeModelIds")
    left, right = st.columns(2, gap="medium")
    with left:
        fields.model("referenceModelId", placeholder=_("The first judge"))
        fields.toggle("referenceJudging", on=_referenced(form))
    with right:
        fields.level("reasoning.judge")
        st.toggle(
            _("Rank twice, in different orders"),
            help=_("With no reference, it evens out a judge's liking for the first answer."),
            **bind(
                "passes",
                form.get("judgePasses") == 2,
                lambda twice: form.set("judgePasses", 2 if twice else 1),
            ),
        )
    level = form.get("reasoning.judge")
    for judge in form.get("judgeModelIds"):
        judge_test.fold(JudgeTest(model=judge, level=level, compliance=form.compliance))


def _finals(fields: Fields) -> None:
    left, right = st.columns(2)
    with left:
        fields.toggle("duels", on=fields.form.mode != "training")
        fields.toggle("duelShortcut")
    with right:
        fields.number("finalists")


def _training(fields: Fields) -> None:
    left, right = st.columns(2)
    with left:
        fields.number("iterations")
        fields.number("minGain")
    with right:
        fields.number("patience")
        fields.number("holdoutRatio")
    fields.toggle("feedbackDriven")


def _limits(fields: Fields) -> None:
    form = fields.form
    fields.toggle("reuse")
    if form.mode != "training":
        fields.number("repeats", width=320)
        st.toggle(
            _("Race the contestants"),
            help=_(
                "In a race, contestants that are clearly beaten leave early, which saves money."
            ),
            **bind(
                "race",
                form.get("strategy") == "race",
                lambda on: form.set("strategy", "race" if on else "full"),
            ),
        )
    left, right = st.columns(2)
    with left:
        fields.number("maxOutputTokens", placeholder=number(DEFAULT_OUTPUT_TOKENS))
    with right:
        fields.number("timeoutMs", unit=1000)
