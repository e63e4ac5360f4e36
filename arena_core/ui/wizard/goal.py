"""What a training is to achieve."""

from functools import partial

import streamlit as st

from arena_core.formats.config.fields import DEFAULT_SCENARIOS, default_scenarios
from arena_core.i18n import N_, _
from arena_core.ui.pickers import model_picker
from arena_core.ui.wizard import replacing
from arena_core.ui.wizard.fields import Fields, bind
from arena_core.ui.wizard.form import Form
from arena_core.ui.wizard.labels import label_of

AIMS = {
    "better": N_("A better prompt"),
    "shorter": N_("As good, but shorter"),
    "cheaper": N_("As good, on a cheaper model"),
}


def show(fields: Fields) -> None:
    form, aim = fields.form, fields.form.get("goal") or "better"
    with st.expander(_("Aim at a shorter prompt or a cheaper model"), expanded=aim != "better"):
        st.segmented_control(
            label_of("goal"),
            list(AIMS),
            format_func={name: _(text) for name, text in AIMS.items()}.__getitem__,
            required=True,
            **bind("goal", aim, partial(_choose, form)),
        )
        if aim == "cheaper":
            others = [model for model in fields.models if model.id != form.model]
            tie = bind("cheaper_model", form.new_model, form.choose_cheaper)
            model_picker(_("The cheaper model"), among=others, **tie)
        fields.problem("goal")
        if aim != "better":
            replacing.terms(fields)


def _choose(form: Form, aim: str) -> None:
    form.set("goal", None if aim == "better" else aim)
    if form.get("stages") == DEFAULT_SCENARIOS["training"]:
        form.set("stages", default_scenarios("training", aim))
