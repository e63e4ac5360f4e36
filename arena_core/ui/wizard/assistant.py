"""Step 2: the assistant, asked for once, and what it is to be set against."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from arena_core.domain.contestant import is_model
from arena_core.i18n import _
from arena_core.services.models import ModelInfo
from arena_core.ui.pickers import bots, model_picker, models_picker
from arena_core.ui.wizard import goal, prompts, replacing, suites, tuning
from arena_core.ui.wizard.fields import Fields, action, bind, complain
from arena_core.ui.wizard.form import Form
from arena_core.ui.wizard.labels import label_of
from arena_core.ui.wizard.questions import ABOUT_TODAY


def show(fields: Fields) -> None:
    form = fields.form
    draw = {"model": _which_model, "cheaper": _cheaper, "worse": _worse}
    draw.get(form.question, _of_prompts)(fields)
    with st.expander(_("More options")):
        if form.question == "prompt":
            replacing.choose_current(fields)
        tuning.show(fields)
    with st.expander(_("LGPD and price filters")):
        tuning.filters(fields)
    _demo(form)


def _which_model(fields: Fields) -> None:
    prompts.base(fields, _("Your assistant's prompt"), varies=True)
    _rivals(fields, label_of("competitorModelIds"))
    replacing.choose_current(fields)


def _of_prompts(fields: Fields) -> None:
    prompts.base(fields, _("Your assistant's prompt"), varies=True)
    _model(fields, _("Its model"))
    prompts.rewriting(fields)
    if fields.form.mode == "training":
        goal.show(fields)


def _cheaper(fields: Fields) -> None:
    prompts.base(fields, _("Your assistant's prompt"))
    hint = _(
        "Or your bot. If you have its answers in a sheet, leave this empty and choose their "
        "column in the next step."
    )
    _model(fields, _("The model that it uses today"), _bots(fields.form), hint)
    if model := fields.form.model:
        cheaper = _("Cheaper models that can do the job")
        _rivals(fields, cheaper if is_model(model) else _("Models that might replace it"))
        replacing.terms(fields)


def _worse(fields: Fields) -> None:
    form = fields.form
    suites.offer()
    before, after = st.columns(2, gap="medium")
    with before:
        prompts.base(fields, _("Prompt before the change"))
        _model(fields, _("Model before the change"))
    with after:
        prompts.new(form)
        model_picker(
            _("Model after the change"),
            among=fields.models,
            placeholder=_("The same"),
            **bind("new_model", form.new_model, partial(setattr, form, "new_model")),
        )
        fields.problem("change")
    replacing.terms(fields)


def _bots(form: Form) -> list[ModelInfo]:
    return [] if form.demo else bots(form.compliance)


def _model(
    fields: Fields, label: str, also: Sequence[ModelInfo] = (), help: str | None = None
) -> None:
    tie = bind("contestantModelId", fields.form.model, fields.form.choose_model)
    model_picker(label, among=[*also, *fields.models], help=help, **tie)
    if fields.form.model:  # an empty list already asks for one
        fields.problem("contestantModelId")


def _rivals(fields: Fields, label: str) -> None:
    form = fields.form
    ids = list(dict.fromkeys(row["modelId"] for row in form.competitors))
    tie = bind("competitors", ids, form.choose_competitors)
    models_picker(label, among=[*_bots(form), *fields.models], wrap=True, **tie)
    if any(form.competitors.count(row) > 1 for row in form.competitors):
        complain(_("Give the copy another think level or temperature, or remove it."))
    elif form.question == "cheaper" and form.suggested.get("competitors") == ids == []:
        complain(_("We found none that is clearly cheaper. You can choose any other."))
    else:
        fields.problem("competitorModelIds", "competitorConfigs")


def _demo(form: Form) -> None:
    own = (form.model, form.new_model) if form.question in ABOUT_TODAY else ()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.toggle(
            _("Use demo models"),
            help=_("Simulated models: free, and with no key. They cannot be mixed with real ones."),
            **bind("demo", form.demo, form.use_demo),
        )
        st.space("stretch")
        st.button(
            _("Suggest models"),
            type="tertiary",
            icon=":material/lightbulb:",
            help=_(
                "Replaces every role's model with a current, cheap one that passes the filters."
            ),
            key="suggest",
            on_click=action(form.remove_models, lambda id: id not in own),
        )
