"""The assistant's prompt, the user's other prompts, and the rewrites that a model makes."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from arena_core.domain import template
from arena_core.domain.prompt import Prompt
from arena_core.domain.techniques import techniques
from arena_core.formats.config.fields import DEFAULT_TECHNIQUES
from arena_core.i18n import N_, _, language
from arena_core.services import prompts
from arena_core.services.drafting import Draft, draft
from arena_core.ui import browser, drafts
from arena_core.ui.guard import guarded
from arena_core.ui.library.parts import pick_version
from arena_core.ui.text import plain
from arena_core.ui.wizard.fields import Fields, action, bind
from arena_core.ui.wizard.form import Form
from arena_core.ui.wizard.labels import label_of

_HEIGHT = 150
_CONFIDENCE = {"alta": N_("Strong"), "media": N_("Fair"), "baixa": N_("Weak")}


def base(fields: Fields, label: str, *, varies: bool = False) -> None:
    """If it `varies`, other prompts can be written beside it."""
    form = fields.form
    empty = _("Paste it here. You can also go on without one.")
    fields.text("basePrompt", optional=True, height=_HEIGHT, label=label, placeholder=empty)
    if odd := template.near_misses(form.get("basePrompt") or ""):
        note = _("Not variables, so sent as typed: {names}", names=", ".join(odd))
        st.warning(plain(note))
    with st.container(horizontal=True, vertical_alignment="center", key="prompt_tools"):
        _from_library("base", form, form.use_prompt)
        if form.mode != "compare":
            _drafting(form)
        if varies:
            add, said = action(_add, form), _("Add another prompt")
            st.button(said, icon=":material/add:", type="tertiary", key="add_prompt", on_click=add)
    if not varies:
        return
    for index in range(len(form.get("manualVariants") or ())):
        _variant(fields, index)
    if "manualVariants" in fields.problems:
        fields.problem("manualVariants")
    if form.mode == "compare" and form.get("manualVariants"):
        st.caption(_("Every model answers with every prompt."))


def new(form: Form) -> None:
    store = partial(setattr, form, "new_prompt")
    tie = bind("new_prompt", form.new_prompt, store)
    st.text_area(_("Prompt after the change"), height=_HEIGHT, placeholder=_("The same"), **tie)
    with st.container(horizontal=True, key="prompt_tools_new"):
        _from_library("new", form, lambda prompt: store(prompt.body))


def _from_library(key: str, form: Form, use: Callable[[Prompt], None]) -> None:
    if not (names := prompts.names()):
        return

    def take(id: str, version: int) -> None:
        use(prompts.get(id, version))
        form.edited, st.session_state[f"library {key}"] = True, False

    label, icon = _("From the library"), ":material/library_books:"
    with st.popover(label, icon=icon, type="tertiary", key=f"library {key}", on_change="rerun"):
        id = st.selectbox(_("Prompt"), list(names), format_func=names.__getitem__, key=f"of_{key}")
        prompt = prompts.get(id)
        version = pick_version(_("Version"), prompt, prompt.latest_version, f"wizard_{key}")
        st.button(_("Use"), type="primary", key=f"use_{key}", on_click=action(take, id, version))


def rewriting(fields: Fields) -> None:
    fields.toggle("promptOptimization")
    fields.problem("techniqueIds")
    with st.expander(_("Rules for the rewrites")):
        shortens = fields.form.mode == "training" and fields.form.get("goal") == "shorter"
        if fields.form.get("promptOptimization") and not shortens:
            _techniques(fields)
        left, right = st.columns([2, 1])
        with left:
            fields.model("optimizerModelId", placeholder=_("The one that writes the scenarios"))
            fields.lines("keepPassages")
        with right:
            fields.level("reasoning.rewriter")
            fields.number("maxPromptChars", placeholder=_("No limit"))


def _drafting(form: Form) -> None:
    with st.popover(_("Draft with AI"), icon=":material/edit_note:", type="tertiary"):
        with st.form("draft", border=False, width=420):
            typed = drafts.Draft("task", {"text": form.get("theme") or ""})
            task = st.text_area(_("Describe the task"), **typed.field("text"))
            st.caption(_("It makes one call to a model, and replaces the prompt on this page."))
            asked = st.form_submit_button(_("Draft the prompt"), type="primary", key="draft_it")
        if asked:
            writers = (form.get("optimizerModelId"), form.get("datagenModelId"))
            model = next(filter(None, (*writers, *form.get("judgeModelIds"))), "")
            with guarded(), st.spinner(_("Writing…")):
                wanted = Draft.parse({"task": task, "model": model, "compliance": form.compliance})
                form.set("basePrompt", draft(wanted, browser.key()))
                typed.discard()
                st.rerun()


def _add(form: Form) -> None:
    listed = form.get("manualVariants") or []
    label = _("Variant {n}", n=len(listed) + 1)
    form.set("manualVariants", [*listed, {"label": label, "systemPrompt": ""}])


def _variant(fields: Fields, index: int) -> None:
    path = f"manualVariants.{index}"
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            fields.text(f"{path}.label", label=_("Name of the variant"))
            remove = action(fields.form.get("manualVariants").pop, index)
            st.button(_("Remove"), type="tertiary", key=f"remove_{index}", on_click=remove)
        fields.text(f"{path}.systemPrompt", label=_("Prompt of the variant"), height=110)


def _techniques(fields: Fields) -> None:
    form, known, tongue = fields.form, techniques(), language()
    chosen, rotates = form.get("techniqueIds"), form.mode == "training"
    if chosen is None:
        chosen = () if rotates else DEFAULT_TECHNIQUES
    store = partial(form.set, "techniqueIds")
    st.multiselect(
        label_of("techniqueIds"),
        list(known),
        format_func=lambda id: known[id].name[tongue],
        placeholder=_("All of them, a few in each round") if rotates else _("Choose techniques"),
        wrap=True,
        **bind(
            "techniques",
            [id for id in dict.fromkeys(chosen) if id in known],
            lambda ids: store(None if rotates and not ids else list(ids)),
        ),
    )
    with st.expander(_("What each technique is good for")):
        rows = [
            {
                _("Technique"): one.name[tongue],
                _("Good for"): one.good[tongue],
                _("Drawback"): one.bad[tongue],
                _("Confidence"): _(_CONFIDENCE[one.confidence]),
            }
            for one in known.values()
        ]
        st.table(rows, border="horizontal", hide_index=True)
