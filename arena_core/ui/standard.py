"""An editor for a standard. It edits `houseRules`, `criteria` and `guidance` as a config spells
them, through `get` and `put`, and leaves their validation to whoever uses them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from arena_core.domain import checks
from arena_core.domain.criteria import MAX_CRITERIA, MAX_NAME_CHARS, Criterion, ready_criteria
from arena_core.domain.restrictions import Compliance
from arena_core.domain.standard import JudgedRules, Rules
from arena_core.formats.standards import read_rules
from arena_core.i18n import _, money
from arena_core.services import drafting, standards
from arena_core.ui import browser, drafts
from arena_core.ui.guard import guarded
from arena_core.ui.text import plain

FIELDS = ("houseRules", "criteria", "guidance")

Row = dict[str, Any]  # a criterion, as far as it is typed


def typed(rules: Rules) -> dict[str, Any]:
    """As the editor holds them."""
    return {
        "houseRules": rules.house_rules or "",
        "criteria": [_row(one) for one in rules.criteria or ()],
        "guidance": rules.guidance or "",
    }


def _row(criterion: Criterion) -> Row:
    check = criterion.check and checks.as_written(criterion.check)
    return criterion.wire() | ({"check": checks.in_words(check)} if check else {})


@dataclass(frozen=True)
class StandardEditor:
    key: str  # starts with wizard_ or draft_; see drafts.bind
    get: Callable[[str], Any]
    put: Callable[[str, Any], object]

    def show(
        self,
        prompt: str | None = None,
        model: str | None = None,
        compliance: Compliance | None = None,
    ) -> None:
        """With a prompt and a model, it offers to draft the standard from that prompt."""
        with st.container(horizontal=True):
            if prompt and prompt.strip() and model:
                self._drafting({"prompt": prompt, "model": model, "compliance": compliance})
            self._ready()
            self._saved()
        st.text_area(
            _("House rules"),
            placeholder=_("Never recommend a medicine.\nHand refunds off to a person."),
            help=_("Judges and writers of references and scenarios get them. Contestants do not."),
            **self._text("houseRules"),
        )
        for index, row in enumerate(self._rows):
            self._criterion(index, row)
        with st.container(horizontal=True):
            for kind, label in (("rule", _("Add a criterion")), ("check", _("Add a free check"))):
                st.button(
                    label,
                    icon=":material/add:",
                    type="tertiary",
                    key=f"add {kind} {self.key}",
                    disabled=len(self._rows) >= MAX_CRITERIA,
                    on_click=self._action(self._add, {"name": "", kind: "", "veto": False}),
                )
        with st.expander(_("Guidance for the judge")):
            st.text_area(
                _("Guidance for the judge"),
                placeholder=_("A short answer is no fault."),
                label_visibility="collapsed",
                **self._text("guidance"),
            )

    def rules(self) -> JudgedRules:
        """Raises InvalidInput."""
        return read_rules({name: self.get(name) or None for name in FIELDS})[0]

    @property
    def _rows(self) -> list[Row]:
        return list(self.get("criteria") or ())

    def _text(self, name: str) -> dict[str, Any]:
        return drafts.bind(f"{self.key}_{name}", self.get(name) or "", partial(self.put, name))

    def _action(self, act: Callable[..., object], *args: object) -> Callable[[], None]:
        @guarded()
        def callback() -> None:
            drafts.absorb()
            act(*args)

        return callback

    def _add(self, row: Row) -> None:
        self.put("criteria", [*self._rows, row])

    def _remove(self, index: int) -> None:
        self.put("criteria", [row for at, row in enumerate(self._rows) if at != index])

    def _change(self, index: int, field: str, value: object) -> None:
        rows = [row | {field: value} if at == index else row for at, row in enumerate(self._rows)]
        self.put("criteria", rows)

    def _load(self, rules: Rules) -> None:
        for name, value in typed(rules).items():
            self.put(name, value)

    def _use(self, saved: JudgedRules) -> None:
        self._load(saved)
        if saved.judge_model_ids:
            self.put("judgeModelIds", saved.judge_model_ids)

    def _save(self, name: str, replace: bool) -> None:
        """This editor does not hold the judges, so a standard that it replaces keeps its own."""
        earlier = standards.find(name)
        rules = self.rules().changed(judge_model_ids=earlier and earlier.judge_model_ids)
        standards.save(name, rules, replace=replace)

    def _criterion(self, index: int, row: Row) -> None:
        def field(name: str, blank: object = "") -> dict[str, Any]:
            store = partial(self._change, index, name)
            return drafts.bind(f"{self.key}_c{index}_{name}", row.get(name) or blank, store)

        named, said, rest = st.columns([3, 6, 3], vertical_alignment="bottom")
        hidden: Any = "collapsed" if index else "visible"
        named.text_input(
            _("Criterion"), max_chars=MAX_NAME_CHARS, label_visibility=hidden, **field("name")
        )
        free = row.get("check") is not None
        said.text_input(
            _("What a good answer does"),
            placeholder=_("Must not contain: guaranteed") if free else _("Is polite and clear."),
            icon=":material/rule:" if free else None,
            label_visibility=hidden,
            **field("check" if free else "rule"),
        )
        with rest.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            why = _("It must never fail: one confirmed violation bars the contestant.")
            st.checkbox(_("Veto"), help=why, **field("veto", False))
            st.button(
                _("Remove"),
                type="tertiary",
                key=f"remove {index} {self.key}",
                on_click=self._action(self._remove, index),
            )

    def _ready(self) -> None:
        taken = {row.get("name") for row in self._rows}
        with st.popover(_("Ready criteria"), icon=":material/checklist:"):
            for index, one in enumerate(ready_criteria()):
                st.button(
                    plain(one.name),
                    help=plain(one.rule),
                    icon=":material/block:" if one.veto else ":material/add:",
                    type="tertiary",
                    key=f"ready {index} {self.key}",
                    disabled=one.name in taken or len(self._rows) >= MAX_CRITERIA,
                    on_click=self._action(self._add, _row(one)),
                )

    def _drafting(self, wanted: dict[str, Any]) -> None:
        label = _("Draft from the prompt")
        popover = st.popover(
            label, icon=":material/edit_note:", key=f"drafting {self.key}", on_change="rerun"
        )
        if not popover.open:
            return
        with popover, guarded():
            asked = drafting.StandardDraft.parse(wanted)
            price = money(drafting.standard_price(asked, browser.key()))
            said = _(
                "One call to {model}, for about {price}. It replaces the rules and criteria below.",
                model=asked.model,
                price=price,
            )
            st.caption(plain(said))
            if st.button(_("Draft them"), type="primary", key=f"draft it {self.key}"):
                with st.spinner(_("Writing…")):
                    rules, _cost = drafting.draft_standard(asked, browser.key())
                self._load(rules.changed(guidance=self.get("guidance") or None))

    def _saved(self) -> None:
        with st.popover(_("Saved standards"), icon=":material/bookmark:"):
            saved = standards.listing()
            for one in saved:
                with st.container(horizontal=True, vertical_alignment="center", width=380):
                    st.text(" · ".join([one.name, *(one.judge_model_ids or ())]), width="stretch")
                    load = self._action(self._use, one)
                    st.button(_("Use"), key=f"use {one.name} {self.key}", on_click=load)
                    with st.popover(_("Delete"), type="tertiary"):
                        st.button(
                            plain(_("Delete {name} for good?", name=one.name)),
                            key=f"delete {one.name} {self.key}",
                            on_click=self._action(standards.delete, one.name),
                        )
            with st.form(f"save {self.key}", border=False, width=380):
                name = st.text_input(_("Save this one as"), key=f"name of {self.key}")
                replace = bool(saved) and st.checkbox(_("Replace one of the same name"))
                if st.form_submit_button(_("Save"), key=f"save it {self.key}"):
                    with guarded():
                        self._save(name, replace)
                        st.success(_("Saved."))
