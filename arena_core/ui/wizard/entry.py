"""Opening New run from other pages."""

import secrets
from collections.abc import Sequence
from typing import NoReturn

import streamlit as st

from arena_core.domain.config import Mode, RunConfig
from arena_core.domain.contestant import ManualVariant
from arena_core.gateway.catalogue import is_demo
from arena_core.ui.wizard import state
from arena_core.ui.wizard.form import THEME, Form


def open_wizard(config: RunConfig) -> NoReturn:
    """At the review step, ready to run it again."""
    state.replace(Form.of(config))
    st.switch_page("pages/new_run.py")


def open_wizard_with(
    *,
    mode: Mode | None = None,
    base_prompt: str | None = None,
    variants: Sequence[ManualVariant] = (),
    model: str | None = None,
    scenario_set_id: str | None = None,
    prompt: tuple[str, int] | None = None,
) -> NoReturn:
    """With these on top of the last choices, at the theme, which may be of another subject.
    `prompt` is a library prompt's id and version."""
    form = state.current()
    form.step, form.id = THEME, secrets.token_hex()
    if mode is None and form.mode == "compare" and (base_prompt or variants):
        mode = "variation"
    form.choose_mode(mode or form.mode)
    if base_prompt is not None or variants:
        form.set("basePrompt", base_prompt)
        form.set("keepPassages", None)
        form.set("manualVariants", [variant.wire() for variant in variants] or None)
        form.set("promptOptimization", not variants)
    form.prompt = prompt or form.prompt
    if model:
        form.use_demo(is_demo(model))
        form.set("judgeModelIds", [id for id in form.get("judgeModelIds") if id != model])
        if form.mode == "compare":
            form.choose_competitors([*form.contestants, model])
        else:
            form.set("contestantModelId", model)
    if scenario_set_id:
        form.source, form.set_id = "own", scenario_set_id
        state.set_scenarios([])
    st.switch_page("pages/new_run.py")
