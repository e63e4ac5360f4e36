"""Step 3: where the scenarios come from, what they are about and how many there are."""

from contextlib import suppress
from functools import partial

import streamlit as st

from arena_core.domain.contestant import RECORDED
from arena_core.domain.limits import MAX_SCENARIOS
from arena_core.errors import InvalidInput
from arena_core.i18n import N_, _, ngettext, number
from arena_core.scoring.replacement import likely_size
from arena_core.ui.scenarios import grid
from arena_core.ui.scenarios.source import chosen_set, scenario_source
from arena_core.ui.text import plain
from arena_core.ui.wizard import conversations, state
from arena_core.ui.wizard.fields import Fields, action, bind, number_box
from arena_core.ui.wizard.form import Form
from arena_core.ui.wizard.labels import label_of
from arena_core.ui.wizard.values import CONFIG_FIELDS

_SOURCES = {
    "generated": N_("Written by a model"),
    "own": N_("My own"),
    "both": N_("Mine, topped up by a model"),
}
_RACED = 200
_SIZES = (
    (N_("A quick look"), N_("{n} scenarios. Shows only glaring gaps.")),
    (N_("A decision"), N_("{n} scenarios. Proves a clear gap.")),
    (N_("A close call"), N_("Up to {n}, raced. Can prove a small gap.")),
)


def show(fields: Fields) -> None:
    form = fields.form
    st.segmented_control(
        _("Scenarios"),
        list(_SOURCES),
        format_func={name: _(label) for name, label in _SOURCES.items()}.__getitem__,
        required=True,
        help=_("A scenario is a test question, with the context needed to answer it."),
        **bind("source", form.source, partial(setattr, form, "source")),
    )
    if form.source != "generated":
        _own(form)
    if form.question in ("model", "cheaper"):
        _recorded(form)
    from_prompt = _("If left empty, the start of the prompt") if form.get("basePrompt") else None
    fields.text("theme", height=68, placeholder=from_prompt)
    if form.source != "own":
        _generated(fields)
    conversations.show(fields)


def _largest(form: Form) -> int:
    """Enough for the run's own question: a tight margin or many candidates need more."""
    with suppress(InvalidInput):  # which the page shows as a problem
        experiment = form.config().experiment
        if experiment.current and (margin := experiment.current.margin):
            needed = likely_size(margin, experiment.planned_contestants - 1)
            if experiment.goal:  # one candidate, on the half that is held out
                needed = 2 * likely_size(margin, 1)
            return min(max(_RACED, needed), MAX_SCENARIOS)
    return _RACED


def _generated(fields: Fields) -> None:
    form = fields.form
    largest = _largest(form)
    resize, sizes = (
        partial(_set_size, form, largest),
        dict(zip((10, 40, largest), _SIZES, strict=True)),
    )
    st.radio(
        _("How sure do you need to be?"),
        list(sizes),
        index=None,
        format_func={size: _(name) for size, (name, _shows) in sizes.items()}.__getitem__,
        captions=[_(shows, n=number(size)) for size, (_name, shows) in sizes.items()],
        help=_("In a race, contestants that are clearly beaten leave early, which saves money."),
        **bind("size", size if (size := form.get("stages")) in sizes else None, resize),
    )
    with st.expander(_("More options"), expanded="datagenModelId" in fields.problems):
        number_box(
            "stages",
            form.get("stages"),
            resize,
            CONFIG_FIELDS["stages"],
            label=label_of("stages"),
            width=220,
        )
        example = _("For example: include angry customers and questions outside the policy.")
        fields.text("scenarioBrief", optional=True, height=100, placeholder=example)
        left, right = st.columns([2, 1])
        with left:
            fields.model("datagenModelId")
        with right:
            fields.level("reasoning.datagen")


def _recorded(form: Form) -> None:
    """Each column of answers that the team already has can be a contestant."""
    given = form.scenarios if form.source != "generated" else []
    columns = [RECORDED + name for one in given for name in one.answers or ()]
    entered = (id for id in form.contestants if id.startswith(RECORDED))
    for id in dict.fromkeys([*columns, *entered]):
        column = id.removeprefix(RECORDED)
        if form.question == "cheaper":
            st.checkbox(
                plain(_("The answers in “{column}” are those of what we use today", column=column)),
                help=_(
                    "They stand for the current model, and cost only their grading. What they cost "
                    "you is unknown, so the result says whether a model is safe and leaves the "
                    "price to you."
                ),
                **bind(id, id == form.model, partial(_make_current, form, id)),
            )
        else:
            st.checkbox(
                plain(_("Also grade the answers in “{column}”", column=column)),
                help=_("They compete like a model, and cost only their grading."),
                **bind(id, id in form.contestants, partial(_enter, form, id)),
            )


def _make_current(form: Form, id: str, is_current: bool) -> None:
    form.choose_model(id if is_current else None)


def _enter(form: Form, id: str, competes: bool) -> None:
    others = [row["modelId"] for row in form.competitors if row["modelId"] != id]
    form.choose_competitors([*others, id] if competes else others)


def _set_size(form: Form, largest: int, size: float | None) -> None:
    """The race comes with the largest size, and goes with it."""
    if size == largest:
        form.set("strategy", "race")
    elif size and size < _RACED <= form.get("stages"):
        form.set("strategy", "full")
    form.set("stages", size)


def _own(form: Form) -> None:
    if form.scenarios and not (form.picking or form.set_id):
        with st.container(horizontal=True, vertical_alignment="center"):
            count = len(form.scenarios)
            st.write(ngettext("{n} scenario is loaded.", "{n} scenarios are loaded.", count))
            st.button(_("Choose others"), on_click=action(state.set_scenarios, []))
        grid.preview(form.scenarios)
        return
    form.picking = True
    key = f"wizard_{form.id}"
    chosen = scenario_source(key, form.set_id) or []
    set_id = chosen_set(key) if chosen else None
    if (chosen, set_id) != (form.scenarios, form.set_id):
        state.set_scenarios(chosen, set_id)
        form.edited = True
        st.rerun()
